import { conversations, listAll, nameOf } from "../../state/daemon.ts";
import { Row } from "../../ui/Row.tsx";
import { at } from "../addresses.ts";
import { l } from "../words.ts";

export function Conversations() {
  const words = l().conversations;
  listAll();
  return (
    <>
      <p class="hint">{words.about}</p>
      <ul class="card rows plain">
        {conversations.value.map(({ id }) => (
          <Row key={id} to={at("forget", "conversation", id)} icon="chat" name={nameOf(id)} />
        ))}
      </ul>
      <p class="hint">{words.imported}</p>
    </>
  );
}
