// Range and bearing: from one click to the pointer, and then to a second click.
import { colour, element } from "./page.js";
import { bearing, miles } from "./words.js";

// At the start of the great circle.
function course(from, to) {
  const [north, ahead, across] = [from.lat, to.lat, to.lng - from.lng].map((degrees) => (degrees * Math.PI) / 180);
  const radians = Math.atan2(Math.sin(across) * Math.cos(ahead), Math.cos(north) * Math.sin(ahead) - Math.sin(north) * Math.cos(ahead) * Math.cos(across));
  return (radians * 180) / Math.PI + 360;
}

export class Ruler {
  #from = null;

  constructor(map, switcher) {
    Object.assign(this, { switcher, drawn: L.layerGroup().addTo(map) });
    switcher.addEventListener("click", () => this.switch(!this.isOn));
    map.on("mousemove", ({ latlng }) => this.#from && this.#draw(latlng));
    map.on("click", ({ latlng }) => this.isOn && this.#click(latlng));
  }

  get isOn() {
    return this.switcher.ariaPressed === "true";
  }

  switch(on) {
    [this.switcher.ariaPressed, this.#from] = [on, null];
    this.drawn.clearLayers();
  }

  #click(place) {
    const isEnd = Boolean(this.#from);
    this.#from ??= place;
    this.#draw(place);
    if (isEnd) this.#from = null;
  }

  #draw(to) {
    const [from, style] = [this.#from, { color: colour("text"), weight: 1.5, interactive: false }];
    const words = from.equals(to) ? "Now click the other end" : `${miles(from.distanceTo(to))}, ${bearing(course(from, to))}`;
    this.drawn.clearLayers();
    L.polyline([from, to], style).addTo(this.drawn);
    L.circleMarker(from, { ...style, radius: 3 }).addTo(this.drawn);
    L.tooltip({ permanent: true, className: "ruler" }).setLatLng(to).setContent(element("span", {}, words)).addTo(this.drawn);
  }
}
