// CommonMark and its tables drop some of what was written. In a chat, that is a message which nobody can read.
import createMarkdownIt, { type StateBlock } from "markdown-it";

export type BlockRule = (state: StateBlock, startLine: number, endLine: number, silent: boolean) => boolean;

export function builtInRule(name: string): BlockRule {
  const { ruler } = createMarkdownIt().block;
  ruler.enableOnly(name);
  return ruler.getRules("")[0] as BlockRule;
}

export function lineAt(state: StateBlock, line: number): string {
  return state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
}

/** "[1]: https://example.com" defines its link, and also stays on the page as it was written. */
export function showDefinition(reference: BlockRule): BlockRule {
  return (state, startLine, endLine, silent) => {
    if (!reference(state, startLine, endLine, silent)) return false;
    if (silent) return true;
    // The backslash keeps the label from becoming a use of its own link.
    const content = `\\${state.getLines(startLine, state.line, state.blkIndent, false).trim()}`;
    state.push("paragraph_open", "p", 1);
    Object.assign(state.push("inline", "", 0), { content, children: [] });
    state.push("paragraph_close", "p", -1);
    return true;
  };
}

/** In a row with more cells than the table has columns, the last column takes the rest. */
export function keepExtraCells(table: BlockRule): BlockRule {
  return (state, startLine, endLine, silent) => {
    const first = state.tokens.length;
    if (!table(state, startLine, endLine, silent)) return false;
    const tokens = state.tokens.slice(first);
    const columns = tokens.filter(({ type }) => type === "th_open").length;
    let cells: string[] = [];
    for (const [index, { type, map }] of tokens.entries()) {
      if (type === "tr_open" && map) cells = splitRow(lineAt(state, map[0]));
      const last = type === "tr_close" && cells.length > columns && tokens[index - 2];
      if (!last) continue;
      const rest = cells.slice(columns - 1).join("|");
      last.content = rest.replaceAll("\\|", "|").trim();
    }
    return true;
  };
}

function splitRow(line: string): string[] {
  const inner = line.trim().replace(/^\||(?<!\\)\|$/g, "");
  return inner.split(/(?<!\\)\|/);
}
