// A text box that keeps only Enter to itself. ipywidgets' own swallows every key, even Ctrl+S.
export default {
  render({ model, el }) {
    const label = model.get("label");
    const input = Object.assign(document.createElement("input"), { type: "text", placeholder: label, title: label });
    const show = () => (input.value = model.get("value"));
    input.oninput = () => model.send("typing");
    input.onchange = () => {
      model.set("value", input.value);
      model.save_changes();
    };
    input.onkeydown = (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.ctrlKey && !event.metaKey) event.stopPropagation();
    };
    model.on("change:value", show);
    show();
    el.classList.add("widget-text", "widget-inline-hbox");
    el.append(input);
  },
};
