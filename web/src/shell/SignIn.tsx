import { useState } from "preact/hooks";
import { t } from "../i18n/index.ts";
import { connect } from "../state/connection.ts";
import { useTask } from "../state/hooks.ts";
import { linkProblem, signIn } from "../state/session.ts";
import { Face } from "../ui/Face.tsx";
import { Form, TextField } from "../ui/Form.tsx";
import { Problem, Sentence } from "../ui/Note.tsx";

export function SignIn() {
  const words = t().signIn;
  const [token, setToken] = useState("");
  const task = useTask();
  async function submit() {
    linkProblem.value = "";
    await signIn(token.trim(), words.wrong);
    await connect();
  }
  return (
    <main class="doorstep">
      <Face large />
      <h1>{words.title}</h1>
      <p class="muted">
        <Sentence text={words.about} />
      </p>
      <Form kind="card stack" onSubmit={() => task.run(submit)}>
        <TextField label={words.token} hint={words.hint} secret required value={token} onValue={setToken} />
        <Problem text={task.error || linkProblem.value} />
        <button type="submit" class="primary" disabled={task.busy}>{words.submit}</button>
      </Form>
    </main>
  );
}
