import { Anchor, Button, Checkbox, Text } from "@mantine/core";
import { useState } from "react";
import { post, remove } from "../../../../api/http";
import { useAction } from "../../../../api/query";
import type { PublicLink } from "../../../../contract";
import { Confirm } from "../../../../ui/Dialog";
import { Copyable } from "../../../../ui/Section";
import { ErrorMessage } from "../../../../ui/States";
import { type PublicationProps, readPublication, refreshPublication } from "./publication";

const ABOUT = {
  form: "A page made from its inputs. Anyone with the link can run the workflow and see its outputs, with no account.",
  chat: "Anyone with the link can chat with the live version, with no account.",
  webhook: "An address for other services to post to. The fields of the body fill the inputs of the same name.",
};

export function EndpointSwitch({ kind, path, publication }: PublicationProps & { kind: keyof typeof ABOUT }) {
  const endpoint = publication[kind];
  const name = kind === "chat" ? "chat page" : kind;
  const [signed, setSigned] = useState(false);
  const [made, setMade] = useState<PublicLink>();
  const [closing, setClosing] = useState(false);
  const mutation = useAction();
  // Check first, because enabling it again would invalidate a link that another tab created.
  const open = () =>
    mutation.run(async () => {
      if (!(await readPublication(path))[kind]) setMade(await post<PublicLink>(`${path}/${kind}`, { signed }));
      refreshPublication();
    });

  return (
    <>
      <Text size="sm">{ABOUT[kind]}</Text>
      {endpoint && <Copyable title={`The ${name}'s address`} text={location.origin + endpoint.path} />}
      {endpoint && kind !== "webhook" && (
        <Anchor href={endpoint.path} target="_blank" size="sm">
          Open the {name}
        </Anchor>
      )}
      {endpoint?.signed && <Text size="sm">Each request must be signed, in the header X-Hub-Signature-256.</Text>}
      {made?.secret && made.path === endpoint?.path && (
        <Copyable title="Its secret; it is shown only this once" text={made.secret} />
      )}
      {!endpoint && kind === "webhook" && (
        <Checkbox label="Require an HMAC signature" checked={signed} onChange={() => setSigned(!signed)} />
      )}
      <ErrorMessage>{mutation.error}</ErrorMessage>
      <Button
        variant="default"
        w="fit-content"
        loading={mutation.isPending}
        onClick={endpoint ? () => setClosing(true) : open}
      >
        Switch the {name} {endpoint ? "off" : "on"}
      </Button>
      {closing && (
        <Confirm
          title={`Switch the ${name} off?`}
          label="Switch it off"
          danger
          work={() => remove(`${path}/${kind}`).then(refreshPublication)}
          onClose={() => setClosing(false)}
        >
          This address stops working for good. Switching it on again gives a new one.
        </Confirm>
      )}
    </>
  );
}
