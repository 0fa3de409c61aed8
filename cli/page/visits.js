// What Back and Forward return to: a panel as it was left, with what was opened in it, its scroll and the focus.

class Visits {
  #kept = new Map();
  #current;

  // Notes the state of the present entry of the history.
  leave(panel, key) {
    if (!this.#current) return;
    this.#kept.delete(this.#current);
    this.#kept.set(this.#current, {
      key, nodes: [...panel.childNodes], scroll: panel.scrollTop, treeScroll: byId('tree').scrollTop,
      focus: document.activeElement,
    });
    if (this.#kept.size > 100) this.#kept.delete(this.#kept.keys().next().value);
  }

  // Gives what `leave` noted of the entry that the browser is now at, if anything.
  arrive() {
    this.#current = history.state?.visit ?? Math.random();
    this.#write('replaceState');
    return this.#kept.get(this.#current);
  }

  go(fragment, replace) {
    if (!replace) this.#current = Math.random();
    this.#write(replace ? 'replaceState' : 'pushState', fragment);
  }

  #write(how, fragment) {
    try {
      history[how]({visit: this.#current}, '', fragment);
    } catch {
      // Browsers limit how often the URL may change. The page goes there all the same.
    }
  }
}
