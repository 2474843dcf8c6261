import "./search.css";
import { Paperclip, SearchX, TextSearch } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { titleOfSource } from "../../../../shared/sources.ts";
import type { Output } from "../../../sdk/index.ts";
import { ActorName } from "../../components/actors/ActorSummary.tsx";
import { Avatar } from "../../components/actors/Avatar.tsx";
import { Page } from "../../components/page/Page.tsx";
import { roomName } from "../../components/rooms/RoomName.tsx";
import { roomPath } from "../../state/workspace/paths.ts";
import { usePage } from "../../state/workspace/queries.ts";
import { useActors, useRooms } from "../../state/workspace/workspace.ts";
import { Paged } from "../../ui/Paged.tsx";
import { SearchField } from "../../ui/SearchField.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { formatMoment } from "../../ui/time.ts";
import { Snippet } from "./Snippet.tsx";

/** The query is part of the address, so Back returns from a message to the results. */
export default function SearchPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const query = params.get("q") ?? "";
  return (
    <Page title="Search">
      <div className="stack">
        <SearchField
          label="Search messages"
          placeholder="Search the messages of your rooms"
          autoFocus
          initial={query}
          onSearch={(q) => setParams({ q }, { replace: true })}
        />
        {query ? (
          <div className="stack tight">
            <Results key={query} query={query} />
          </div>
        ) : (
          <EmptyState icon={TextSearch} title="Find what was said">
            Type words, their beginnings, a file's name or a "phrase". Narrow it with from:handle, in:room, or before:,
            after: and on: with a date such as 2026-03-31.
          </EmptyState>
        )}
      </div>
    </Page>
  );
}

function Results({ query, cursor }: { query: string; cursor?: string }): ReactNode {
  const found = usePage("message.search", { query, cursor, utcOffsetMinutes: -new Date().getTimezoneOffset() });
  return (
    <Paged query={found} next={(next) => <Results query={query} cursor={next} />}>
      {({ messages, hint }) =>
        messages.length === 0 ? (
          <EmptyState icon={SearchX} title="No messages found">
            {hint ?? "A message must hold every word. Try fewer, or take a filter out."}
          </EmptyState>
        ) : (
          messages.map((message) => <Result key={message.id} message={message} />)
        )
      }
    </Paged>
  );
}

function Result({ message }: { message: Output<"message.search">["messages"][number] }): ReactNode {
  const actors = useActors();
  const room = useRooms().find(({ id }) => id === message.roomId);
  const author = message.author ?? "";
  const fileNames = message.files?.map(({ name }) => name).filter(Boolean) ?? [];
  return (
    <Link className="card search-result" href={roomPath(message.roomId, message.id)}>
      <Avatar handle={message.source?.name ?? author} size="medium" />
      <span className="grow">
        <span className="search-byline">
          <strong>{titleOfSource(message.source) ?? <ActorName handle={author} />}</strong>
          <span className="muted small grow truncate">
            {room?.peer ? "with" : "in"} <bdi>{room ? roomName(room, actors) : "an archived room"}</bdi>
          </span>
          <time className="hint">{formatMoment(message.createdAt)}</time>
        </span>
        <Snippet {...message} />
        {fileNames.length > 0 && (
          <span className="muted small search-files">
            <Paperclip /> <bdi>{fileNames.join(", ")}</bdi>
          </span>
        )}
      </span>
    </Link>
  );
}
