export const exampleName = (name: string | undefined, index: number) => name || `Example ${index + 1}`;
