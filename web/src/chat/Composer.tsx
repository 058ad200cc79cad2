import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { api, url } from "../api/client.ts";
import { size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { attach, detach, draftOf, EMPTY, refusalOf, write } from "../state/drafts.ts";
import { useTask } from "../state/hooks.ts";
import { send } from "../state/outbox.ts";
import { Form } from "../ui/Form.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Problem } from "../ui/Note.tsx";
import { DictationStatus, Microphone, useDictation } from "../voice/Dictation.tsx";
import { aloud, wake } from "../voice/speaking.ts";
import { Addressees, addresseesOf } from "./Addressees.tsx";

const onTouchScreen = () => matchMedia("(pointer: coarse)").matches;

/** Not where that would bring up a keyboard over the conversation. */
export function focusComposer(): void {
  if (!onTouchScreen()) document.getElementById("composer")?.focus();
}

/** Safari ends a composition before it reports the Enter that ended it, and gives that key the code 229. */
const choosesACandidate = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

interface Props {
  conversation: string;
  placeholder: string;
  stoppable: boolean;
}

export function Composer({ conversation, placeholder, stoppable }: Props) {
  const words = t().composer;
  const draft = draftOf(conversation);
  const { text, attachments } = draft.value;
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const stopping = useTask();
  const dictation = useDictation(conversation, focusComposer);

  useEffect(focusComposer, []);
  useLayoutEffect(() => {
    const { style } = box.current!;
    style.height = "auto";
    if (text) style.height = `${box.current!.scrollHeight}px`;
  }, [text]);

  function submit() {
    const message = { ...draft.value, text: draft.value.text.trim() };
    if (!message.text && !message.attachments.length) return;
    if (aloud.value) wake();
    send(conversation, message);
    draft.value = EMPTY;
    box.current!.focus();
  }

  const addressees = addresseesOf(text);

  function address(name: string) {
    write(conversation, `@${name} `);
    box.current!.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Tab" && !event.shiftKey && !event.isComposing && addressees[0]) {
      event.preventDefault();
      return address(addressees[0]);
    }
    if (event.key !== "Enter" || event.shiftKey || choosesACandidate(event)) return;
    // An on-screen keyboard has no Shift+Enter, so there Enter makes a new line.
    if (onTouchScreen() && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    submit();
  }

  function onPaste(event: ClipboardEvent) {
    const data = event.clipboardData;
    // Office programs add a picture of the text that was copied; the text is what was meant.
    if (!data?.files.length || (data.types.includes("text/html") && data.getData("text/plain"))) return;
    event.preventDefault();
    attach(conversation, [...data.files]);
  }

  function onPick() {
    attach(conversation, [...picker.current!.files!]);
    picker.current!.value = "";
  }

  const stop = () => stopping.run(() => api.post(url`conversations/${conversation}/stop`));

  return (
    <div class="dock">
      <Problem text={refusalOf(conversation).value || (stoppable ? stopping.error : "")} />
      <DictationStatus dictation={dictation} />
      <Addressees names={addressees} onName={address} />
      <Form kind="composer" onSubmit={submit}>
        {attachments.length > 0 && (
          <ul class="chips" aria-label={words.attached}>
            {attachments.map((file) => (
              <li key={file.id} class="chip">
                <Icon name="file" />
                <span>{file.name}</span>
                <small>{size(file.bytes)}</small>
                <button
                  type="button"
                  class="quiet round"
                  aria-label={words.remove(file.name)}
                  onClick={() => detach(conversation, file.id)}
                >
                  <Icon name="close" />
                </button>
              </li>
            ))}
          </ul>
        )}
        <input ref={picker} type="file" multiple hidden onChange={onPick} />
        <button
          type="button"
          class="quiet round"
          aria-label={words.attach}
          title={words.attach}
          onClick={() => picker.current!.click()}
        >
          <Icon name="clip" />
        </button>
        <textarea
          ref={box}
          id="composer"
          rows={1}
          dir="auto"
          aria-label={words.label}
          placeholder={placeholder}
          value={text}
          onInput={(event) => write(conversation, event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        <Microphone dictation={dictation} />
        {stoppable && (
          <button type="button" class="round" aria-label={words.stop} title={words.stop} onClick={stop}>
            <Icon name="stop" />
          </button>
        )}
        <button
          type="submit"
          class="primary round"
          aria-label={words.send}
          title={words.send}
          disabled={!text.trim() && !attachments.length}
        >
          <Icon name="send" />
        </button>
      </Form>
    </div>
  );
}
