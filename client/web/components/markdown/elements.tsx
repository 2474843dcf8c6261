import type { Token } from "markdown-it";
import { type CSSProperties, createElement, Fragment, type ReactNode } from "react";
import { Link } from "wouter";
import { CodeBlock } from "./CodeBlock.tsx";

/** The class for a mention of this handle, or nothing to leave it as plain text. */
type MentionClass = (handle: string) => string | undefined;

const PLAIN_TAGS = new Set(["ul", "li", "em", "strong", "s", "thead", "tbody", "tr", "blockquote"]);
const SAFE_PROTOCOLS = new Set(["http:", "https:", "mailto:"]);

/** Turns Markdown tokens into elements. No HTML is ever parsed, so text cannot become anything else. */
export function toElements(tokens: Token[], mentionClass: MentionClass): ReactNode {
  const parents: { opener: Token; siblings: ReactNode[] }[] = [];
  let nodes: ReactNode[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      parents.push({ opener: token, siblings: nodes });
      nodes = [];
    } else if (token.nesting === 0) {
      const insideLink = parents.some(({ opener }) => opener.tag === "a");
      nodes.push(leaf(token, mentionClass, insideLink));
    } else {
      const parent = parents.pop();
      if (!parent) continue;
      parent.siblings.push(
        parent.opener.tag === "a" ? link(parent.opener, nodes) : container(parent.opener, together(nodes)),
      );
      nodes = parent.siblings;
    }
  }
  return together(nodes);
}

function together(nodes: ReactNode[]): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: a token has no identity but its place
  return nodes.map((node, index) => (typeof node === "string" ? node : <Fragment key={index}>{node}</Fragment>));
}

function leaf(token: Token, mentionClass: MentionClass, insideLink: boolean): ReactNode {
  switch (token.type) {
    case "inline":
      return toElements(token.children ?? [], mentionClass);
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence": {
      const info = token.info.trim();
      // Someone who writes on the line of the backticks means that as the code.
      if (token.content.trim() === "") return <CodeBlock code={info} />;
      return <CodeBlock code={token.content.replace(/\n$/, "")} language={info.split(/\s/)[0]} title={info} />;
    }
    case "image": {
      // Loading it would tell its host who read the message, and when.
      const label = `Image: ${token.content || token.attrGet("src")}`;
      return insideLink ? label : <SafeLink href={String(token.attrGet("src"))}>{label}</SafeLink>;
    }
    case "mention": {
      const className = mentionClass(String(token.meta?.handle));
      return className ? <span className={className}>{token.content}</span> : token.content;
    }
    default:
      return token.content;
  }
}

function container(opener: Token, children: ReactNode): ReactNode {
  const { tag } = opener;
  if (opener.hidden) return children;
  if (PLAIN_TAGS.has(tag)) return createElement(tag, null, children);
  // The page's own headings stay above any that a message brings.
  if (/^h\d$/.test(tag)) return createElement(`h${Math.min(6, Number(tag[1]) + 2)}`, { dir: "auto" }, children);
  switch (tag) {
    case "p":
      return <p dir="auto">{children}</p>;
    case "ol":
      return <ol start={Number(opener.attrGet("start") ?? 1)}>{children}</ol>;
    case "th":
    case "td": {
      const textAlign = String(opener.attrGet("style")).split(":")[1] as CSSProperties["textAlign"];
      return createElement(tag, { style: { textAlign } }, children);
    }
    case "table":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <div className="table-frame" tabIndex={0}>
          <table className="table">{children}</table>
        </div>
      );
    default:
      return children;
  }
}

/** An address that cannot be followed, or that has no words to stand for it, is written out. So is a title. */
function link(opener: Token, nodes: ReactNode[]): ReactNode {
  const href = String(opener.attrGet("href"));
  const words = nodes.every((node) => typeof node === "string") ? nodes.join("").trim() : undefined;
  const isSaid = words === "" || words === href || opener.info === "auto";
  const aside = [!safeAddress(href) && !isSaid && href, opener.attrGet("title")].filter(Boolean).join(", ");
  return (
    <>
      <SafeLink href={href}>{words === "" ? href : together(nodes)}</SafeLink>
      {aside && ` (${aside})`}
    </>
  );
}

function safeAddress(href: string): URL | undefined {
  // An agent's "src/pay.ts" names a file on its own machine, not a page here.
  const base = href.startsWith("/") ? location.origin : undefined;
  const url = URL.canParse(href, base) ? new URL(href, base) : undefined;
  return url && SAFE_PROTOCOLS.has(url.protocol) ? url : undefined;
}

/** A link to an address that someone else wrote. Anything but the web and mail stays text. */
export function SafeLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const url = safeAddress(href);
  if (!url) return children;
  if (url.origin === location.origin && /^\/(rooms|handoffs)\//.test(url.pathname)) {
    return <Link href={url.pathname + url.search}>{children}</Link>;
  }
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
