export const oversight = {
  labels: { private: "Your private data", untrusted: "Text that others wrote", health: "Health data" },
  sandbox: {
    title: "Sandbox",
    levels: {
      "full": {
        name: "Commands run in a sandbox",
        badge: "On",
        about:
          "They see only the workspace and the folders that you allow, and ask before they reach a new site. You can undo what they change.",
      },
      "no-undo": {
        name: "Commands are sandboxed, but can’t be undone",
        badge: "No undo",
        about:
          "The workspace is too large to copy, so every command asks first. Make it smaller or, on Linux, install bubblewrap 0.11 or newer, which needs no copy.",
      },
      "none": {
        name: "Commands have no sandbox",
        badge: "Off",
        about: "So every command asks first, has your full power over this computer, and can’t be undone.",
      },
    },
    howToGet:
      "On Linux, install the package `bubblewrap`. On Windows, run Gillie under WSL 2 and install it there. Then start Gillie again.",
    switchOn: "Switch the sandbox on",
  },
  advance: {
    add: "Allow something in advance",
    kind: "Gillie may",
    kinds: {
      read: "Read a folder",
      write: "Write to a folder",
      fetch: "Download from a site",
      send: "Send to a site, and download",
    },
    folder: {
      label: "Folder",
      placeholder: "~/Documents",
      hint: "A folder on Gillie’s computer, with all in it. Commands can see it too.",
    },
    site: { label: "Site", placeholder: "example.com", hint: "One site, without its subdomains." },
    submit: "Allow",
  },
  ownRules: {
    title: "Your rules",
    about:
      "They go before the mode and the choices for each tool, and the strictest that fits wins. A warning still asks.",
    empty:
      "No rules yet. Add one to keep Gillie out of a folder, say, or to let it fetch from a site without asking.",
    add: "Add a rule",
    edit: "Edit",
    save: "Save the rule",
    tool: "Tool",
    anyTool: "Any tool",
    decision: "Decision",
    decisions: { allow: "Allow", ask: "Ask first", deny: "Deny" },
    when: "Only when",
    whenAbout: "All that you fill in must fit. * stands for any text, and ? for one character.",
    examples: {
      path: "Such as `~/Taxes/*`. A path like `notes/*` is in the workspace.",
      url: "Such as `https://*.wikipedia.org/*`. For a command, a site that it connects to.",
      command: "Such as `git push *`.",
    },
    either: "Either way",
    reason: "Reason (optional)",
    reasonHint: "Shown whenever this rule decides.",
    everyCall: "Every call",
    noConditions: (anyTool: boolean): string =>
      `With nothing filled in, this rule covers every call of ${anyTool ? "every" : "this"} tool.`,
    needsScheme: "Start the address with `https://` or `http://`, as in `https://example.com/*`.",
    changedElsewhere:
      "That rule has been changed or removed elsewhere. Reload the page to see the rules as they are now.",
  },
  trial: {
    title: "What would happen?",
    about: "See what Gillie would decide if the model proposed this in a new conversation. Nothing is run.",
    tool: "Tool to try",
    optional: (name: string) => `${name} (optional)`,
    formats: { array: "One on each line.", object: "One `name: value` on each line." },
    notAPair: (line: string) => `Write “${line}” as \`name: value\`.`,
    after: "After it has read",
    submit: "Check",
    outcomes: { allow: "It would go ahead", ask: "Gillie would ask you first", deny: "It would be refused" },
    wouldGrant: (reach: string) => `A lasting yes would let Gillie ${reach}.`,
  },
  secrets: {
    lent: "For commands and web requests",
    lentAbout:
      "The model and its commands hold only a stand-in, as `$NAME`. Gillie puts the real value in on the way out, and only toward the secret’s own host.",
    empty:
      "No secrets yet. Add a token here instead of pasting it into the chat, and Gillie can use it unseen.",
    own: "Gillie’s own keys",
    ownAbout: "For models and search. Commands get no stand-in for these.",
    onlyTo: (host: string) => `Goes only to ${host}`,
    add: "Add a secret",
    name: "Name",
    nameHint: (name: string) => `Commands use it as \`$${name}\`.`,
    badName: "A name has only letters, digits and _, and starts with no digit. Try one such as MY_TOKEN.",
    host: "Host",
    hostHint: "The only host that the real value may go to.",
    value: "Value",
    valueHint: "It goes into the vault, and is never shown again.",
    replaces: (name: string) => `This replaces the \`${name}\` that is in the vault.`,
    save: "Save the secret",
    removeQuestion: (name: string) => `Remove \`${name}\`? Its value can’t be brought back.`,
    removeForGood: "Remove for good",
  },
  routes: {
    title: "Which models may see what",
    about:
      "Keep health data on a local model, for example. Once a conversation holds such content, only the models that you tick get it. What you type yourself has no label.",
    labels: {
      private: "Your files, and what comes of them.",
      untrusted: "Web pages and search results, for example.",
      health: "Content that is marked as being about your health.",
    },
    any: "Any model",
    only: "Only the models I choose",
    provider: (name: string) => `Your models from ${name}`,
    allDevices: "All your other devices",
    device: (name: string) => `The device ${name}`,
    staysHere: "No device is ticked, so such content is not shared with your other devices.",
    rawHealth:
      "Replies reach your other devices. Results with health data go only to devices that you choose.",
    another: "Another model",
    add: "Add",
    badName: "Write it as `provider:model`, such as `ollama:qwen3`.",
    nowhere: "No model is ticked, so a request with such content stops, and nothing is sent.",
    toRecipients: "See who received what",
  },
  recipients: {
    empty: "Nothing has been sent yet. Every model and site that gets a request will be listed here.",
    kinds: {
      model: {
        title: "Models",
        about: "A model receives the conversation, with all that Gillie read in it.",
      },
      site: {
        title: "Sites",
        about: "A label here says what Gillie had read by then, not that the site got it.",
      },
      client: { title: "Other agents", about: "What an agent gets from Gillie goes on to its own model." },
      device: {
        title: "Your other devices",
        about: "The results of their calls on this one, which go on to their own models.",
      },
    },
    local: { model: "On this computer", site: "Your network" },
    requests: (count: number) => count === 1 ? "1 request" : `${count.toLocaleString("en")} requests`,
    last: (time: string) => `latest ${time}`,
    labelled: (label: string, count: number) => `${label}: ${count.toLocaleString("en")}`,
    secret: (name: string) => `Secret: ${name}`,
    unlabelled: "Nothing labelled, and no secret.",
    toRoutes: "Choose which models may see what",
    errsHigh: "Each number counts requests, and errs high: a request that failed counts too.",
  },
};
