// One image with its outlines, as SVG. Users' text only ever goes into text nodes.

const INTRICATE = 10_000; // characters of path, beyond which lines are drawn thinner
const MOST_NAMES = 300;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function styleOf(layer) {
  if (layer.rater === null) return "standard";
  return `outline-${layer.colour}${layer.repeat ? " repeat" : ""}`;
}

const namesOf = (plate, on) => (on.groups && plate.groups) || plate.labels;

const answersOf = (layer) => layer.tags.map((tag) => tag.join(" ").trim()).join(", ");

function frame([left, top, right, bottom], margin) {
  const [width, height] = [right - left + 2 * margin, bottom - top + 2 * margin];
  return svg("rect", { x: left - margin, y: top - margin, width, height });
}

/** `shown` lists the layers to draw, `on` has the switches, and `spot` is the disagreement to light up. */
function picture(plate, shown, on, spot, colours) {
  const [width, height] = plate.size;
  const image = (href, name) => href && svg("image", { href, class: name, width, height, preserveAspectRatio: "none" });
  const names = namesOf(plate, on);
  const distinct = [...new Set(names)];
  const marks = plate.marks.filter(([layer, , disputed]) => shown.includes(layer) && (disputed || !on.disputed));
  const named = (on.names || (on.groups && distinct.length > colours)) && marks.length <= MOST_NAMES;
  const inSpot = ([left, top, right, bottom]) => {
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    return spot?.box && spot.box[0] <= x && x <= spot.box[2] && spot.box[1] <= y && y <= spot.box[3];
  };
  const margin = Math.max(width, height) / 250;

  const drawMark = ([layer, label, , box, lines, points]) =>
    svg(
      "g",
      { class: `mark ${on.groups ? `outline-${distinct.indexOf(names[label]) % colours}` : styleOf(plate.layers[layer])}` },
      svg("title", {}, `${plate.layers[layer].name}: ${plate.labels[label]}`),
      lines && svg("path", { d: lines }),
      points && svg("path", { d: points, class: "points" }),
      // Each layer has a line of its own, so that the names of one object do not hide each other.
      named && box && svg("text", { x: box[0], y: box[1], dx: "0.3em", dy: `${1.1 * (shown.indexOf(layer) + 1)}em` }, names[label]),
    );
  const drawUnit = ([box, present, possible, agreed]) =>
    svg(
      "g",
      { class: agreed ? "unit" : "unit open" },
      frame(box, margin),
      plate.units.length <= MOST_NAMES && svg("text", { x: box[0], y: box[1] - margin, dy: "-0.3em" }, present === possible && !agreed ? "classes differ" : `${present} of ${possible}`),
    );
  const drawSpot = ([left, top, right, bottom]) => {
    const m = 2 * margin;
    const hole = `M${left - m} ${top - m}H${right + m}V${bottom + m}H${left - m}z`;
    const shade = svg("path", { class: "shade", d: `M${-width} ${-height}H${2 * width}V${2 * height}H${-width}z${hole}` });
    const disputed = spot.kind === "wrong_class" && !named ? marks.filter(([, , , box]) => box && inSpot(box)) : [];
    const said = new Map(disputed.map(([layer, label]) => [`${plate.layers[layer].name}: ${plate.labels[label]}`, layer]));
    const [x, side] = left + right > width ? [left - 2 * m, "end"] : [right + 2 * m, "start"];
    const line = ([text, layer], n) =>
      svg("text", { class: styleOf(plate.layers[layer]), x, y: top, dy: `${1.3 * n + 0.8}em`, "text-anchor": side }, text);
    return svg("g", { class: "spot" }, shade, frame([left, top, right, bottom], m), ...[...said].sort((a, b) => a[1] - b[1]).map(line));
  };

  const answers = shown.map((n) => plate.layers[n]).filter((layer) => layer.tags.length);
  const drawAnswer = (layer, n) =>
    svg("text", { class: `answer ${styleOf(layer)}`, dx: "0.8em", dy: `${1.5 * n + 1.6}em` }, `${layer.name}: ${answersOf(layer)}`);

  const intricate = marks.some(([, , , , lines]) => lines.length > INTRICATE);
  return svg(
    "svg",
    { class: intricate ? "picture intricate" : "picture", role: "img", "aria-label": plate.image },
    svg(
      "g",
      { transform: `scale(1 ${plate.stretch})` },
      svg("rect", { class: "ground", width, height }),
      image(plate.photo, "photo"),
      on.ring && image(plate.ring, "area ring"),
      on.disputed && image(plate.disputed, "area disputed"),
      ...marks.map(drawMark),
      ...(on.units ? plate.units.filter(([, , , agreed]) => !(agreed && on.disputed)).map(drawUnit) : []),
      ...answers.map(drawAnswer),
      spot?.box && drawSpot(spot.box),
    ),
  );
}

/** Show what a camera sees: its centre, and how many times it enlarges. Returns it, kept within the image. */
function aim(node, plate, { x, y, zoom }, room = node.getBoundingClientRect()) {
  const [width, height] = [plate.size[0], plate.size[1] * plate.stretch];
  const scale = Math.max(width / (room.width || 1), height / (room.height || 1)) / zoom;
  const [across, down] = [room.width * scale, room.height * scale];
  const kept = (at, seen, size) => (seen >= size ? size / 2 : Math.min(Math.max(at, seen / 2), size - seen / 2));
  [x, y] = [kept(x, across, width), kept(y * plate.stretch, down, height)];
  node.setAttribute("viewBox", `${x - across / 2} ${y - down / 2} ${across} ${down}`);
  node.style.setProperty("--scale", scale);
  node.classList.toggle("close", scale < 0.5);
  return { x, y: y / plate.stretch, zoom, scale };
}

const wholeOf = (plate) => ({ x: plate.size[0] / 2, y: plate.size[1] / 2, zoom: 1 });
