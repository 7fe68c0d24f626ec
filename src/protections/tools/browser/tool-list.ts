/** Every tool that the browser offers, with the arguments it takes. What a newer Playwright adds stays hidden. */
export const BROWSER_ARGUMENTS: Readonly<Record<string, readonly string[]>> = {
  browser_tabs: ["action", "index", "url"],
  browser_navigate: ["url"],
  browser_navigate_back: [],
  browser_resize: ["width", "height"],
  browser_close: [],
  browser_snapshot: ["target", "depth", "boxes"],
  browser_find: ["text", "regex", "maxResults"],
  browser_take_screenshot: ["element", "target", "type", "fullPage", "scale"],
  browser_wait_for: ["time", "text", "textGone"],
  browser_click: ["element", "target", "doubleClick", "button", "modifiers"],
  browser_hover: ["element", "target"],
  browser_drag: ["startElement", "startTarget", "endElement", "endTarget"],
  browser_type: ["element", "target", "text", "submit", "slowly"],
  browser_fill_form: ["fields"],
  browser_select_option: ["element", "target", "values"],
  browser_press_key: ["key"],
  browser_handle_dialog: ["accept", "promptText"],
  browser_file_upload: ["paths"],
  browser_drop: ["element", "target", "paths"],
};

export const BROWSER_TOOLS: readonly string[] = Object.keys(BROWSER_ARGUMENTS);
