import { describe, expect, it } from "vitest";
import { decodeText, decodeVerbatim, encodeLike, encodeVerbatim } from "../../src/system/text";

const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");

describe.each([
  ["UTF-8", (text: string) => Buffer.from(text)],
  ["UTF-8 with a byte order mark", (text: string) => Buffer.from(`\uFEFF${text}`)],
  ["little-endian UTF-16", utf16],
  ["big-endian UTF-16", (text: string) => utf16(text).swap16()],
])("a file in %s", (_, save) => {
  it("keeps each line's own ending when it is read verbatim", () => {
    const text = "café 🔑\r\nb\nc\r";
    expect(decodeVerbatim(save(text))).toBe(text);
    expect(encodeVerbatim(save(text), `${text}d`)).toEqual(save(`${text}d`));
  });

  // One byte of "č" in UTF-16 is that of a carriage return.
  it.each(["\n", "\r\n"])("is edited with \\n, and saved with its own %j", (ending) => {
    const original = save(`č${ending}`);
    expect(decodeText(original)).toBe("č\n");
    expect(encodeLike(original, "č\nb\n")).toEqual(save(`č${ending}b${ending}`));
  });
});
