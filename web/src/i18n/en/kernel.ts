// Words for what the kernel names. Whatever is not listed is shown in the kernel's own English.

export const kernel = {
  tools: {
    read_file: { name: "Read a file", about: "Text, PDF, Word, Excel and images" },
    list_files: { name: "List files", about: "What is in a folder" },
    search_files: { name: "Search files", about: "By name and by content" },
    write_file: { name: "Write a file", about: "Create, replace or add to one" },
    edit_file: { name: "Edit a file", about: "Change a part of one" },
    move_file: { name: "Move a file", about: "Or rename it" },
    delete_file: { name: "Delete files", about: "Or a whole folder" },
    fetch: { name: "Fetch a page", about: "Read what is at a web address" },
    web_search: { name: "Search the web", about: "With your search provider" },
    shell: { name: "Run a command", about: "In the sandbox, unless you allow otherwise" },
    remember: { name: "Remember", about: "Keep a fact for later conversations" },
    recall: { name: "Recall", about: "Search memory and past conversations" },
    forget: { name: "Forget a fact", about: "For good, with the messages that tell it" },
    ask_owner: { name: "Ask you a question", about: "And wait for the answer" },
    read_more: { name: "Read on", about: "In a result that was too long" },
    open_tools: { name: "Open more tools", about: "Those that are not always on offer" },
  },
  fields: {
    url: "Address",
    scope: "Only for",
    old: "Old text",
    new: "New text",
    background: "In the background",
    unsandboxed: "Outside the sandbox",
  } as Record<string, string>,
  checks: {} as Record<string, string>,
  /** By `verdict.rule`. */
  rules: {} as Record<string, string>,
  /** By the English sentence, so that a sentence that changes is never shown in an outdated translation. */
  sentences: {} as Record<string, string>,
};
