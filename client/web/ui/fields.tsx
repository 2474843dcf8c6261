import { type ComponentProps, type ReactNode, useContext, useId } from "react";
import { FormProblemsContext } from "./form-problems.ts";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

interface ControlProps {
  id: string;
  className: string;
  "aria-describedby": string | undefined;
  "aria-invalid": true | undefined;
}

function Field({ label, hint, children }: Labelled & { children(props: ControlProps): ReactNode }): ReactNode {
  const id = useId();
  const problem = useContext(FormProblemsContext).atFields[id];
  const notes = [problem && `${id}-problem`, hint && `${id}-hint`].filter(Boolean).join(" ");
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({
        id,
        className: "input",
        "aria-describedby": notes || undefined,
        "aria-invalid": problem ? true : undefined,
      })}
      {problem && (
        <p className="field-problem" id={`${id}-problem`} role="alert">
          {problem}
        </p>
      )}
      {hint && (
        <p className="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, ...rest }: Labelled & ComponentProps<"input">): ReactNode {
  return <Field {...{ label, hint }}>{(props) => <input {...props} {...rest} />}</Field>;
}

export function TextArea({ label, hint, ...rest }: Labelled & ComponentProps<"textarea">): ReactNode {
  return <Field {...{ label, hint }}>{(props) => <textarea rows={3} {...props} {...rest} />}</Field>;
}

/** `options` maps each value to what is shown for it. */
export function Select({
  label,
  hint,
  options,
  ...rest
}: Labelled & ComponentProps<"select"> & { options: Record<string, string> }): ReactNode {
  return (
    <Field {...{ label, hint }}>
      {(props) => (
        <select {...props} {...rest}>
          {/* An object lists keys that are numbers first, and such a handle or team must not become the default. */}
          {Object.entries(options)
            .sort(([a], [b]) => Number(b === "") - Number(a === ""))
            .map(([value, text]) => (
              <option key={value} value={value}>
                {text}
              </option>
            ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox({ label, hint, ...rest }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      {label}
      {hint && <span className="hint">{hint}</span>}
    </label>
  );
}

interface ChoicesProps<Value extends string> {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onChange: (value: NoInfer<Value>) => void;
}

/** A few exclusive choices side by side, also used as tabs. */
export function Choices<Value extends string>({ label, options, value, onChange }: ChoicesProps<Value>): ReactNode {
  const name = useId();
  return (
    <fieldset className="choices" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {options[option]}
        </label>
      ))}
    </fieldset>
  );
}
