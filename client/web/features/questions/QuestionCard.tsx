import "./questions.css";
import { CircleCheck, CircleHelp, CircleSlash, CircleX, ShieldQuestion } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { APPROVE, DENY, mayAnswer } from "../../../../shared/questions.ts";
import type { Answer, Input, Message, Question } from "../../../sdk/index.ts";
import { ActorName } from "../../components/actors/ActorSummary.tsx";
import { hidesWords } from "../../components/markdown/hidden-text.ts";
import { Verbatim } from "../../components/markdown/Verbatim.tsx";
import { useCanWrite } from "../../state/room/room-context.ts";
import { useDraft } from "../../state/workspace/drafts.ts";
import { useClient, useMe } from "../../state/workspace/workspace.ts";
import { Button } from "../../ui/Button.tsx";
import { formatClock, formatMoment } from "../../ui/time.ts";
import { runAction } from "../../ui/toasts.tsx";

export function QuestionCard({ message: { question, text, deletedAt } }: { message: Message }): ReactNode {
  return question && !deletedAt ? <Card question={question} asked={text} /> : null;
}

function Card({ question, asked }: { question: Question; asked: string }): ReactNode {
  const { kind, state, answer, person, team } = question;
  const mine = mayAnswer(useMe(), question, useCanWrite());
  const Icon = kind === "approval" ? ShieldQuestion : CircleHelp;
  const whom = person ? `@${person}` : team ? `a person of the team ${team}` : "a person in this room";
  return (
    <fieldset className="question" data-state={state} aria-label={kind === "approval" ? "Approval" : "Question"}>
      {state === "open" && (
        <p className="question-status" data-tone="attention">
          <Icon />
          <span>
            Waiting for {kind === "approval" ? "approval" : "an answer"} from {whom}
          </span>
        </p>
      )}
      {state === "open" && mine && <AnswerForm {...{ question, asked }} />}
      {state === "open" && !mine && question.options.length > 0 && (
        <p className="hint">{question.options.join(" · ")}</p>
      )}
      {answer && <Answered answer={answer} />}
      {state === "withdrawn" && (
        <p className="question-status muted" data-tone="neutral">
          <CircleSlash />
          Withdrawn. The agent no longer waits for this.
        </p>
      )}
    </fieldset>
  );
}

function Answered({ answer: { by, option, text, answeredAt } }: { answer: Answer }): ReactNode {
  const verb = option === APPROVE ? "approved" : option === DENY ? "denied" : option === null ? "answered" : "chose";
  return (
    <>
      <p className="question-status" data-tone={option === DENY ? "danger" : "good"}>
        {option === DENY ? <CircleX /> : <CircleCheck />}
        <span>
          <ActorName handle={by} /> {verb} {verb === "chose" && <strong>{option}</strong>}{" "}
          <time className="hint" dateTime={answeredAt} title={formatMoment(answeredAt)}>
            {formatClock(answeredAt)}
          </time>
        </span>
      </p>
      {text && <p className="question-words">{text}</p>}
    </>
  );
}

interface AnswerFormProps {
  question: Question;
  /** The text of its message. */
  asked: string;
}

/** An open question's options, and a field for words if it takes them. Words typed beside an option go with it. */
export function AnswerForm({ question, asked }: AnswerFormProps): ReactNode {
  const client = useClient();
  const [words = "", draft] = useDraft<string>(`answer:${question.id}`);
  const [busy, setBusy] = useState(false);
  const text = words.trim() || undefined;
  const partlyHidden = useMemo(() => question.kind === "approval" && hidesWords(asked), [question.kind, asked]);

  function answer(option?: Input<"question.answer">["option"]): void {
    if (busy) return;
    setBusy(true);
    const answering = client
      .call("question.answer", { questionId: question.id, option, text })
      .then(() => draft.finish());
    runAction(() => answering.finally(() => setBusy(false)));
  }

  return (
    <div className="answering stack tight">
      {partlyHidden && (
        <>
          <p className="hint">Formatting hides some of this. It reads in full:</p>
          <Verbatim text={asked} />
        </>
      )}
      {question.options.length > 0 && (
        <div className="row wrap">
          {question.options.map((option) => (
            <Button
              key={option}
              compact
              variant={option === APPROVE ? "primary" : "plain"}
              aria-disabled={busy || undefined}
              onClick={() => answer(option)}
            >
              {option}
            </Button>
          ))}
        </div>
      )}
      {question.allowsText && (
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            if (text) answer();
          }}
        >
          <input
            className="input"
            aria-label="Your answer"
            placeholder={question.options.length > 0 ? "Or answer in your own words" : "Your answer"}
            maxLength={10_000}
            value={words}
            onChange={(event) => draft.write(event.target.value || undefined)}
          />
          <Button type="submit" aria-disabled={busy || !text || undefined}>
            Answer
          </Button>
        </form>
      )}
    </div>
  );
}
