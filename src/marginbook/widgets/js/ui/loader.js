// Runs a widget on a page with no kernel, against a stand-in for anywidget's model.
(async (host) => {
  const { module, state } = JSON.parse(
    host.querySelector("script[type='application/json']").textContent,
  );
  const alike = [...document.querySelectorAll(`[data-view="${host.dataset.view}"]`)];
  // Read now, before a deck rewrites the address.
  state._page = { address: location.href, place: alike.indexOf(host) + 1 };
  const url = URL.createObjectURL(new Blob([module], { type: "text/javascript" }));
  const model = {
    get: (name) => state[name],
    set: (name, value) => (state[name] = value),
    on() {},
    off() {},
    save_changes() {},
  };
  (await import(url)).default.render({ model, el: host });
  URL.revokeObjectURL(url);
  host.classList.add("mb-live");
})(document.currentScript.parentElement);
