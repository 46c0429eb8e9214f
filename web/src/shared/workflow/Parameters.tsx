import { Code } from "@mantine/core";
import type { Parameter } from "../../contract";
import { BulletList } from "../../ui/Section";

export const describeParameters = (parameters: Parameter[]) =>
  parameters.map(({ name, value }) => `${name} (${value})`).join(", ");

export function Parameters({ parameters }: { parameters: Parameter[] }) {
  return (
    <BulletList
      title="Parameters"
      items={parameters.map(({ name, value }) => (
        <span key={name} className="prose">
          <Code>{name}</Code> is {value}, unless another value is given
        </span>
      ))}
    />
  );
}
