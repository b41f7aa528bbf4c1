// Paper has no arrow keys, so it gets the first few pictures of the queue side by side.

const PRINTED = 8;

function layOutForPrint(review) {
  const figure = (plate) => {
    const shown = plate.layers.flatMap((layer, n) => (review.isShown(layer, plate) ? [n] : []));
    const node = picture(plate, shown, {}, null, review.colours);
    aim(node, plate, wholeOf(plate), { width: 520, height: 360 });
    const key = shown.flatMap((n) => [html("i", { class: styleOf(plate.layers[n]) }), plate.layers[n].name]);
    const spots = review.spotsOf(plate).slice(0, 3).map((spot) => html("li", {}, `${review.kinds[spot.kind]}: ${spot.detail}`));
    return html("figure", {}, html("b", {}, plate.image), ...key, node, html("ul", {}, ...spots));
  };
  document.querySelector(".contact").replaceChildren(...review.listed.slice(0, PRINTED).map(figure));
}
