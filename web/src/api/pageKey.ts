// A browser sends cookies to every port of a host, but keeps storage apart. So a sign-in's cookie is good only with this key.
const NAME = "sayflow.pageKey";

function pageKey() {
  const key = localStorage.getItem(NAME) ?? crypto.getRandomValues(new Uint32Array(6)).join("-");
  localStorage.setItem(NAME, key);
  return key;
}

export const keyHeader = () => ["Sayflow-Page-Key", pageKey()] as const;

/** The address of a socket or a download, which can carry no header. */
export const apiAddress = (path: string) => `/api${path}${path.includes("?") ? "&" : "?"}page_key=${pageKey()}`;
