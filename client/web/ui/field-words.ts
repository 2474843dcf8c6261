/** A field's path in words: "decisions.0.summary" becomes "decisions 1: summary", and "roomId" becomes "room". */
export function fieldWords(path: string): string {
  return path
    .replace(/\.(\d+)\b/g, (_step, index: string) => ` ${Number(index) + 1}`)
    .replace(/(?<=[a-z])(Ids?|Ms|Usd)\b/g, "")
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replaceAll(".", ": ");
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
