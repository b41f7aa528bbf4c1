// The review queue: filters, switches, zoom and keys.

const MOST_ZOOM = 200;
const KINDS_OF_FINDINGS = {
  missed: ["misses", "one_marks_more", "different_objects", "alpha_ignores_misses", "outside_ring"],
  extra: ["adds"],
  wrong_class: ["misnames", "confused_classes"],
  split_or_merged: ["splits", "merges", "granularity", "granularity_differs"],
  loose: ["draws_larger", "draws_smaller", "loose_outlines", "sizes_differ", "near_misses", "only_the_ring"],
};

class Review {
  constructor(viewer, { plates, kinds, colours }) {
    Object.assign(this, { viewer, plates, kinds, colours, plate: plates[0], spot: null, switched: new Map() });
    this.stage = this.part(".stage");
    this.offerChoices();
    this.listen();
    this.filter();
  }

  part = (selector) => this.viewer.querySelector(selector);
  control = (name) => this.part(`[name="${name}"]`);

  offerChoices() {
    const spots = this.plates.flatMap((plate) => plate.spots);
    const choices = { kind: (spot) => spot.kind, rater: (spot) => spot.raters, label: (spot) => spot.label ?? [] };
    for (const [name, of] of Object.entries(choices)) {
      const values = [...new Set(spots.flatMap(of))].sort(alphabet.compare);
      this.control(name).append(...values.map((value) => new Option(name === "kind" ? this.kinds[value] : value, value)));
      this.control(name).hidden = values.length < 2;
    }
    const needs = {
      disputed: (plate) => plate.marks.length,
      ring: (plate) => plate.ring,
      units: (plate) => plate.units.length,
      names: (plate) => plate.marks.some(([, , , box]) => box),
      groups: (plate) => plate.groups || plate.labels.length > 1,
      apart: (plate) => plate.marks.length,
    };
    for (const [name, has] of Object.entries(needs)) this.control(name).parentElement.hidden = !this.plates.some(has);
    if (!this.plates.some((plate) => plate.groups)) this.control("groups").nextSibling.textContent = "Class colours";
  }

  filters = () => Object.fromEntries(["kind", "rater", "label"].map((name) => [name, this.control(name).value]));

  spotsOf(plate, { kind, rater, label } = this.filters()) {
    return plate.spots.filter(
      (spot) => (!kind || spot.kind === kind) && (!rater || spot.raters.includes(rater)) && (!label || spot.label === label),
    );
  }

  /** The narrowest filters that find examples of a finding, if any do. */
  filtersFor({ finding = "", raters, classes }) {
    const fault = finding.replace("team_", "");
    const kind = Object.keys(KINDS_OF_FINDINGS).find((each) => KINDS_OF_FINDINGS[each].includes(fault)) ?? "";
    const [rater, label] = [raters.length === 1 ? raters[0] : "", classes[0] ?? ""];
    return [{ kind, rater, label }, { kind, rater, label: "" }].find(
      (each) => Object.values(each).some(Boolean) && this.plates.some((plate) => this.spotsOf(plate, each).length),
    );
  }

  filter(filters = this.filters(), wanted = null) {
    for (const [name, value] of Object.entries(filters)) this.control(name).value = value;
    const best = (plate) => this.spotsOf(plate)[0].rank;
    this.listed = this.plates.filter((plate) => this.spotsOf(plate).length);
    if (Object.values(filters).some(Boolean)) this.listed.sort((a, b) => best(a) - best(b));
    this.fill(".images", this.listed, (plate) => this.open(plate), (plate) => {
      const count = this.spotsOf(plate).length;
      return [html("b", { title: plate.image }, plate.image), html("small", {}, `${count} disagreement${count === 1 ? "" : "s"}`)];
    });
    this.open(wanted ?? this.listed[0]);
  }

  fill(list, items, choose, describe) {
    const entry = (item) => {
      const button = html("button", {}, ...describe(item));
      button.addEventListener("click", () => choose(item));
      return html("li", {}, button);
    };
    this.part(list).replaceChildren(...items.map(entry));
  }

  /** Mark one entry of a list, and bring it into view without moving the page. */
  mark(selector, index) {
    const list = this.part(selector);
    list.querySelectorAll("button").forEach((button, n) => (button.ariaCurrent = n === index ? "true" : null));
    const entry = list.children[index];
    list.scrollTo({
      top: entry ? entry.offsetTop - (list.clientHeight - entry.clientHeight) / 2 : 0,
      left: entry ? entry.offsetLeft - (list.clientWidth - entry.clientWidth) / 2 : 0,
    });
  }

  open(plate) {
    if (this.part(".spots").contains(document.activeElement)) this.viewer.focus({ preventScroll: true });
    const index = this.listed.indexOf(plate);
    this.plate = plate;
    this.spots = plate ? this.spotsOf(plate) : [];
    this.mark(".images", index);
    this.part(".top h3").textContent = plate?.image ?? "";
    this.part(".position").textContent = plate ? `${index + 1} of ${this.listed.length}` : "";
    this.part(".remarks").textContent = plate?.notes.join(" ") ?? "";
    this.part("[data-do=previous]").disabled = index <= 0;
    this.part("[data-do=next]").disabled = index === this.listed.length - 1;
    this.fill(".spots", this.spots, (spot) => this.select(spot === this.spot ? null : spot), (spot) => [
      html("b", {}, this.kinds[spot.kind]),
      !spot.box && html("span", { class: "about" }, spot.label),
      html("small", {}, spot.detail),
    ]);
    this.part(".layers").replaceChildren(...(plate?.layers ?? []).map((layer) => this.layerSwitch(layer)));
    this.select(null);
  }

  /** Later rounds start hidden where there are other raters to compare, or the picture would be a tangle. */
  isShown(layer, plate = this.plate) {
    const alone = plate.layers.every((other) => other.rater === layer.rater || other.rater === null);
    const inQuestion = this.spot?.detail.includes(layer.name) && this.spot.raters.includes(layer.rater);
    return this.switched.get(layer.name) ?? Boolean(!layer.repeat || alone || inQuestion || layer.tags.length);
  }

  layerSwitch(layer) {
    const input = html("input", { type: "checkbox" });
    input.addEventListener("change", () => this.switched.set(layer.name, input.checked));
    return html("label", {}, input, html("i", { class: styleOf(layer) }), layer.name);
  }

  select(spot) {
    this.spot = spot;
    this.mark(".spots", this.spots.indexOf(spot));
    this.camera = this.plate && wholeOf(this.plate);
    if (spot?.box) {
      const [[left, top, right, bottom], [width, height]] = [spot.box, this.plate.size];
      const share = Math.max((right - left) / width, (bottom - top) / height, 30 / Math.max(width, height));
      this.camera = { x: (left + right) / 2, y: (top + bottom) / 2, zoom: 0.4 / share };
    }
    this.draw();
  }

  draw() {
    const { plate, stage } = this;
    if (!plate) return stage.replaceChildren(html("p", {}, "No image on this page has such a disagreement."));
    const on = Object.fromEntries([...this.viewer.querySelectorAll(".switches input")].map((box) => [box.name, box.checked]));
    const shown = plate.layers.flatMap((layer, n) => (this.isShown(layer) ? [n] : []));
    this.viewer.querySelectorAll(".layers input").forEach((input, n) => (input.checked = shown.includes(n)));
    const entry = (name, n) => html("span", {}, html("i", { class: `swatch outline-${n % this.colours}` }), name);
    this.part(".legend").replaceChildren(...(on.groups ? [...new Set(namesOf(plate, on))].map(entry) : []));
    const panes = on.apart && shown.length ? shown.map((n) => [n]) : [shown];
    stage.style.setProperty("--columns", Math.ceil(Math.sqrt(panes.length)));
    const pane = (layers) =>
      html("div", { class: "pane" }, picture(plate, layers, on, this.spot, this.colours), on.apart && html("span", {}, plate.layers[layers[0]]?.name));
    stage.replaceChildren(...panes.map(pane));
    this.move({});
  }

  move(change) {
    const wanted = { ...this.camera, ...change };
    wanted.zoom = Math.min(Math.max(wanted.zoom, 1), MOST_ZOOM);
    this.stage.classList.toggle("zoomed", wanted.zoom > 1);
    for (const node of this.stage.querySelectorAll("svg")) this.camera = aim(node, this.plate, wanted);
  }

  /** Zoom about the pointer, or else about the centre. */
  zoom(factor, event) {
    if (!this.plate) return;
    const { x, y, zoom } = this.camera;
    const ground = event?.target.closest("svg")?.firstChild;
    const at = ground ? new DOMPoint(event.clientX, event.clientY).matrixTransform(ground.getScreenCTM().inverse()) : { x, y };
    const kept = zoom / Math.min(zoom * factor, MOST_ZOOM);
    this.move({ x: at.x + (x - at.x) * kept, y: at.y + (y - at.y) * kept, zoom: zoom * factor });
  }

  listen() {
    const beside = (items, item, step) => items[items.indexOf(item) + step];
    const turn = (step) => this.open(beside(this.listed, this.plate, step) ?? this.plate);
    const actions = {
      previous: () => turn(-1),
      next: () => turn(1),
      up: () => this.select(beside(this.spots, this.spot, -1) ?? null),
      down: () => this.select(beside(this.spots, this.spot, 1) ?? this.spot),
      in: () => this.zoom(1.5),
      out: () => this.zoom(1 / 1.5),
      fit: () => this.select(null),
    };
    const keys = { ArrowLeft: "previous", ArrowRight: "next", ArrowUp: "up", ArrowDown: "down", "+": "in", "=": "in", "-": "out", 0: "fit", Escape: "fit" };
    const { viewer, stage } = this;
    const hasFocus = () => viewer.contains(document.activeElement);

    viewer.addEventListener("click", (event) => actions[event.target.dataset.do]?.());
    viewer.addEventListener("change", (event) => (event.target.matches("select") ? this.filter() : this.draw()));
    addEventListener("keydown", (event) => {
      const { top, bottom } = viewer.getBoundingClientRect();
      const inView = top < innerHeight * 0.7 && bottom > innerHeight * 0.3;
      const scrollsPage = /Up|Down/.test(event.key) && !hasFocus();
      const taken = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, .scroll");
      if (!keys[event.key] || !inView || scrollsPage || taken) return;
      event.preventDefault();
      actions[keys[event.key]]();
    });
    const onWheel = (event) => {
      const passing = !event.ctrlKey && (!hasFocus() || (event.deltaY > 0 && this.camera?.zoom === 1));
      if (passing) return; // someone is scrolling down the page
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), event);
    };
    stage.addEventListener("wheel", onWheel, { passive: false });
    stage.addEventListener("dblclick", (event) => this.zoom(2, event));
    stage.addEventListener("pointerdown", () => viewer.focus({ preventScroll: true }));
    stage.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      if (buttons !== 1 || !this.plate) return;
      const { x, y, scale } = this.camera;
      this.move({ x: x - movementX * scale, y: y - (movementY * scale) / this.plate.stretch });
    });
    new ResizeObserver(() => this.move({})).observe(stage);
  }

  /** Let findings, cards and tables lead to the pictures that bear them out. */
  link() {
    const lead = (link, filters, plate) => {
      link.hidden = false;
      link.addEventListener("click", () => {
        if (filters) this.filter(filters, plate);
        setTimeout(() => this.viewer.focus({ preventScroll: true })); // after the jump, which takes the focus
      });
    };
    for (const link of document.querySelectorAll("[data-filter]")) {
      const filters = this.filtersFor(JSON.parse(link.dataset.filter));
      if (filters) lead(link, filters);
    }
    for (const cell of document.querySelectorAll("[data-image]")) {
      const plate = this.plates.find((each) => each.image === cell.dataset.image);
      if (!plate) continue;
      cell.replaceChildren(html("a", { href: "#review" }, cell.textContent));
      lead(cell.firstChild, { kind: "", rater: "", label: "" }, plate);
    }
    for (const link of document.querySelectorAll('.button[href="#review"], nav a[href="#review"]')) lead(link);
  }
}

if (document.querySelector(".viewer")) {
  const review = new Review(document.querySelector(".viewer"), JSON.parse(document.querySelector("#review-data").textContent));
  review.link();
  addEventListener("beforeprint", () => layOutForPrint(review));
}
