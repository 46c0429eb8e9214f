// Places inside a value, spelt as the server spells them in a mismatch.
export const member = (path: string, key: string) => (path ? `${path}.${key}` : key);
export const item = (path: string, index: number) => `${path}[${index}]`;
