import "./reactions.css";
import { SmilePlus, Users } from "lucide-react";
import type { ReactNode } from "react";
import { listHandles } from "../../../../shared/handles.ts";
import type { Message } from "../../../sdk/index.ts";
import { useCanWrite } from "../../state/room/room-context.ts";
import { useClient } from "../../state/workspace/workspace.ts";
import { Popover } from "../../ui/Popover.tsx";
import { runAction } from "../../ui/toasts.tsx";

const USUAL = ["👍", "👎", "✅", "❌", "👀", "🙏", "🎉", "❤️", "😄", "🤔", "😮", "😢", "🚀", "🔥", "🐛", "💯"];

/** Gives a function that adds the person's reaction, or takes it back if it is there. */
function useToggle({ id: messageId, reactions }: Message): (emoji: string) => void {
  const client = useClient();
  return (emoji) => {
    const given = reactions?.some((other) => other.emoji === emoji && other.handles.includes(client.actor.handle));
    runAction(() => client.call(given ? "reaction.remove" : "reaction.add", { messageId, emoji }));
  };
}

export function Reactions({ message }: { message: Message }): ReactNode {
  return message.reactions ? <ReactionCounts message={message} /> : null;
}

function ReactionCounts({ message }: { message: Message }): ReactNode {
  const me = useClient().actor.handle;
  const canWrite = useCanWrite();
  const toggle = useToggle(message);
  return (
    <div className="reactions row wrap">
      {message.reactions?.map(({ emoji, handles }) => (
        <button
          key={emoji}
          type="button"
          className="reaction"
          aria-pressed={handles.includes(me)}
          title={listHandles(handles)}
          disabled={!canWrite}
          onClick={() => toggle(emoji)}
        >
          {emoji} <span>{handles.length}</span>
        </button>
      ))}
      <Popover label="Who reacted" icon={Users}>
        {() => (
          <dl className="who-reacted small" tabIndex={0}>
            {message.reactions?.map(({ emoji, handles }) => (
              <div key={emoji}>
                <dt>{emoji}</dt>
                <dd>{listHandles(handles)}</dd>
              </div>
            ))}
          </dl>
        )}
      </Popover>
    </div>
  );
}

export function ReactionPicker({ message }: { message: Message }): ReactNode {
  const toggle = useToggle(message);
  if (!useCanWrite()) return null;
  return (
    <Popover label="React" icon={SmilePlus}>
      {(close) => {
        const choose = (emoji: string): void => {
          close();
          toggle(emoji);
        };
        return (
          <div className="emoji-grid">
            {USUAL.map((emoji) => (
              <button key={emoji} type="button" onClick={() => choose(emoji)}>
                {emoji}
              </button>
            ))}
            <input
              className="input"
              aria-label="Another emoji"
              placeholder="Or type any emoji"
              onChange={({ target }) =>
                /\p{Emoji_Presentation}|\p{Extended_Pictographic}/u.test(target.value) && choose(target.value)
              }
            />
          </div>
        );
      }}
    </Popover>
  );
}
