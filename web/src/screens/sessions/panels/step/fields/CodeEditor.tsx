// The code editor. It is loaded on first use, because it is large and most workflows have no code.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Annotation } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useMantineStyleNonce } from "@mantine/core";
import { useEffect, useEffectEvent, useRef } from "react";
import { stopEscape } from "./ValuePicker";

const FROM_OUTSIDE = Annotation.define<true>();

/**
 * By default the browser keeps a replaced selection's colour in a style attribute, which the content policy refuses.
 */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

interface Props {
  label: string;
  code: string;
  onChange: (code: string) => void;
}

export function CodeEditor({ label, code, onChange }: Props) {
  const nonce = useMantineStyleNonce()?.() ?? "";
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const present = useEffectEvent(() => code);

  useEffect(() => {
    const editor = new EditorView({
      doc: present(),
      parent: parent.current as HTMLElement,
      extensions: [
        EditorView.cspNonce.of(nonce),
        typeOverSelection,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((each) => each.annotation(FROM_OUTSIDE))) changed(state.doc.toString());
        }),
        keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, indentWithTab]),
        [lineNumbers(), history(), bracketMatching(), indentOnInput(), indentUnit.of("    ")],
        [python(), syntaxHighlighting(classHighlighter)],
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [nonce, label]);

  useEffect(() => {
    const editor = view.current;
    if (editor && editor.state.doc.toString() !== code)
      editor.dispatch({
        changes: { from: 0, to: editor.state.doc.length, insert: code },
        annotations: FROM_OUTSIDE.of(true),
      });
  }, [code]);

  // biome-ignore lint/a11y/noStaticElementInteractions: Escape, then Tab, is the way out of the editor
  return <div className="code-editor" ref={parent} onKeyDown={stopEscape} />;
}
