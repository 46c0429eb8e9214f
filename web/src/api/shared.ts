import { create } from "zustand";
import type { Fetched } from "./hooks";
import { get, messageOf } from "./http";

/** The reply to a GET that many parts of the page show, so that all of them change together. */
export function shared<Data>(path: string) {
  let newest = 0;
  const use = create<Fetched<Data>>(() => ({ reload }));

  /** Takes what a change answered with; a reply that was asked for before it is dropped. */
  function set(data: Data) {
    newest++;
    use.setState({ data, error: undefined });
  }

  async function reload() {
    const mine = ++newest;
    const reply = await get<Data>(path).then(
      (data) => ({ data, error: undefined }),
      (error) => ({ error: messageOf(error) }),
    );
    if (mine === newest) use.setState(reply);
  }

  return { use, set, reload };
}
