// Times, places and names as the page writes them.
import { element } from "./page.js";

export const seconds = (time) => Date.parse(time) / 1000;
export const isoTime = (time) => new Date(time * 1000).toISOString();
export const kindName = (kind) => kind[0].toUpperCase() + kind.slice(1).replaceAll("-", " ");
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const nameOf = ({ name, mmsi }) => name || (mmsi ? `MMSI ${mmsi}` : "Vessel without AIS");
export const vesselLink = (vessel) => element("a", { href: vessel.mmsi ? `#vessel/${vessel.mmsi}` : null }, nameOf(vessel));
export const miles = (metres) => (metres < 370 ? `${Math.round(metres)} m` : `${(metres / 1852).toFixed(2)} NM`);
export const isBeacon = (mmsi) => /^97[024]\d{6}$/.test(mmsi);
export const VERDICTS = { acknowledged: "acknowledged", confirmed: "confirmed", false: "marked false", reopened: "reopened" };

const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

export function clock(time, withDay = true) {
  return `${withDay ? `${DAY.format(new Date(time))} ` : ""}${new Date(time).toISOString().slice(11, 16)}`;
}

export const exactClock = (time) => `${clock(time)}${new Date(time).toISOString().slice(16, 19)}`;

// AIS gives an ETA no year. A leap year has every date.
export const etaText = (eta) => eta && clock(`2000-${eta}`);

export function span(total) {
  if (total < 90) return `${Math.max(0, Math.round(total))} s`;
  if (total < 5400) return `${Math.round(total / 60)} min`;
  return total < 172800 ? `${Math.round(total / 3600)} h` : `${Math.round(total / 86400)} days`;
}

export function position({ lat, lon }) {
  const degrees = (value, signs) => {
    const minutes = Math.round(Math.abs(value) * 6000) / 100;
    return `${Math.floor(minutes / 60)}°${(minutes % 60).toFixed(2).padStart(5, "0")}′${signs[Number(value < 0)]}`;
  };
  return lat === null ? "position not known" : `${degrees(lat, "NS")} ${degrees(lon, "EW")}`;
}

export const bearing = (degrees) => `${(Math.round(degrees) % 360).toFixed(0).padStart(3, "0")}°`;
export const motion = ({ sog = null, cog = null }) => [sog !== null && `${sog.toFixed(1)} kn`, cog !== null && bearing(cog)].filter(Boolean).join(", ");

export function particulars({ mmsi, type, length, flag, imo, call_sign }) {
  return joined(mmsi && `MMSI ${mmsi}`, isBeacon(mmsi) ? "beacon" : type === "unknown" ? "type unknown" : type, length && `${length} m`, flag && `flag ${flag}`, imo && `IMO ${imo}`, call_sign);
}

export const standing = (alert) => joined(alert.cleared ? "over" : "going on", VERDICTS[alert.verdict], alert.silenced && "silenced");
