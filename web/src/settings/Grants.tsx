import { api } from "../api/client.ts";
import type { Grant } from "../api/types.ts";
import { useLoad } from "../state/hooks.ts";
import { Adder } from "../ui/Editor.tsx";
import { Await } from "../ui/Note.tsx";
import { GrantForm } from "./GrantForm.tsx";
import { GrantList } from "./GrantList.tsx";
import { st } from "./words.ts";

export function Grants() {
  const grants = useLoad(() => api.get<Grant[]>("grants"));
  return (
    <>
      <Await of={grants}>
        {(list) => <GrantList grants={list} empty={st().permissions.noGrants} onChange={grants.reload} />}
      </Await>
      <Adder label={st().advance.add}>
        {(close) => <GrantForm onGiven={grants.reload} onClose={close} />}
      </Adder>
    </>
  );
}
