// Elements and tabs. Text only ever reaches the page as text nodes.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const created = Object.assign(document.createElement(tag), { className });
  created.append(...children);
  return created;
}

export function badge(kind: string, text: string): HTMLElement {
  return element("span", `badge ${kind}`, ` ${text}`);
}

/** A row of tabs that is one stop of the Tab key. The arrows, Home and End move within it. */
export class Tabs {
  readonly #list: HTMLElement;
  readonly #choose: (index: number) => void;

  constructor(list: HTMLElement, choose: (index: number) => void) {
    this.#list = list;
    this.#choose = choose;
    list.addEventListener("keydown", (event) => {
      const tabs = [...list.querySelectorAll("button")];
      const current = tabs.indexOf(event.target as HTMLButtonElement);
      const targets: Record<string, number> = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: -1 };
      const target = targets[event.key];
      if (target !== undefined && !event.altKey) {
        event.preventDefault();
        const tab = tabs.at(target % tabs.length);
        tab?.focus();
        tab?.click();
      }
    });
  }

  /** Keeps the buttons that it has, and so the focus. */
  show(labels: (Node | string)[][], selected: number): void {
    while (this.#list.children.length > labels.length) this.#list.lastElementChild?.remove();
    labels.forEach((label, index) => {
      const tab = this.#list.children[index] ?? this.#add(index);
      tab.replaceChildren(...label);
      tab.setAttribute("aria-selected", String(index === selected));
      tab.setAttribute("tabindex", index === selected ? "0" : "-1");
    });
  }

  #add(index: number): Element {
    const tab = Object.assign(element("button", ""), { type: "button", role: "tab" });
    tab.addEventListener("click", () => this.#choose(index));
    return this.#list.appendChild(tab);
  }
}
