import type { UserCard } from "../contract";
import { ExampleView } from "../examples/ExampleView";
import { Fold } from "../ui/Fold";
import { count } from "../ui/words";

export function User({ card }: { card: UserCard }) {
  return (
    <div className="said">
      <div className="prose">{card.text}</div>
      {card.examples.length > 0 && (
        <Fold label={count(card.examples.length, "example")}>
          {card.examples.map((example, index) => (
            <ExampleView key={index} example={example} />
          ))}
        </Fold>
      )}
    </div>
  );
}
