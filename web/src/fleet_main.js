// The page of `proflens fleet html`.

import { costChart } from "./draw/cost_chart.js";
import { button, el, picker, remark } from "./draw/dom.js";
import { drawFleetFlame } from "./draw/fleet_flame.js";
import { nameElement } from "./draw/name.js";
import { notesPanel } from "./draw/notes.js";
import { start } from "./draw/start.js";
import { themeButton } from "./draw/theme.js";
import { Fleet } from "./state/fleet.js";
import { counted } from "./state/format.js";
import { Namesakes } from "./state/names.js";
import { Search } from "./state/search.js";

/** @import { FleetData } from "./state/fleet.js" */

const MOST_MATCHES = 12;

/**
 * @param {string} id
 * @param {string} title
 * @param {Node[]} controls
 * @param {Node[]} content
 */
function section(id, title, controls, ...content) {
  return el(
    "section",
    { id },
    el("div", { class: "heading" }, el("h2", {}, title), ...controls),
    ...content,
  );
}

/** @param {Fleet} fleet */
function costSections(fleet) {
  const { unit, measure } = fleet.data;
  const services = fleet.byService();
  const groups = el("div", {});
  /** @param {number} place in the picker */
  const showGroups = (place) => {
    const series = fleet.byGroup(place > 0 ? services[place - 1].name : "");
    groups.replaceChildren(costChart(fleet.days, series, { unit, noun: "group", stacked: true }));
  };
  showGroups(0);
  const choices = ["All services", ...services.map(({ name }) => name)];
  return [
    section(
      "services",
      `Average ${measure}, by service`,
      [],
      costChart(fleet.days, services, { unit, noun: "service", stacked: true }),
    ),
    section("groups", "By group", [picker("Service", choices, showGroups)], groups),
  ];
}

/**
 * @param {FleetData} data
 * @param {(id: number) => void} showTrend
 */
function changesSection({ headline, changes, remarks }, showTrend) {
  const items = changes.map(({ sentences: [what, ...rest], grew, function: id }) =>
    el(
      "li",
      { class: grew ? "grew" : "shrank" },
      el("div", {}, el("strong", {}, what), el("p", {}, rest.join(" "))),
      id < 0 ? "" : button({}, () => showTrend(id), "Trend"),
    ),
  );
  const list = el("ul", { class: "scroller", tabindex: "0" }, ...items);
  return section(
    "changes",
    headline,
    [],
    ...(items.length > 0 ? [list] : []),
    remark(remarks.join(" ")),
  );
}

/** @param {Fleet} fleet */
function trendSection(fleet) {
  const { functions, unlistedFunctions, unit } = fleet.data;
  const kinds = /** @type {const} */ (["self", "inclusive"]);
  const search = el("input", {
    type: "search",
    placeholder: "Find a function",
    "aria-label": "Find a function",
  });
  const matches = el("div", { id: "matches" });
  const chart = el("div", {});
  let chosen = 0;
  const kind = picker("Weight", ["Self", "With callees"], () => draw());
  const draw = () => {
    const series = fleet.trend(chosen, kinds[kind.selectedIndex]);
    chart.replaceChildren(
      el("h3", {}, nameElement(functions[chosen])),
      costChart(fleet.days, series, { unit, noun: "service", stacked: false }),
    );
  };
  /** @param {number} id */
  const show = (id) => {
    chosen = id;
    if (fleet.trend(id, "self").length === 0) kind.selectedIndex = 1;
    draw();
  };
  search.addEventListener("input", () => {
    const sought = new Search(search.value);
    const found = search.value
      ? [...functions.keys()].filter((id) => sought.finds(functions[id]))
      : [];
    found.sort(
      (a, b) =>
        Number(functions[b].name === search.value) - Number(functions[a].name === search.value),
    );
    const listed = found.slice(0, MOST_MATCHES);
    const namesakes = new Namesakes(listed.map((id) => functions[id]));
    const more = found.length > listed.length ? `and ${found.length - listed.length} more` : "";
    matches.replaceChildren(
      ...listed.map((id) => button({}, () => show(id), nameElement(functions[id], namesakes))),
      search.value && found.length === 0 ? sought.failure() : more,
    );
    if (found.length > 0) show(found[0]);
  });
  if (functions.length > 0) show(0);
  const unlisted = `To keep the page small, ${counted(unlistedFunctions, "light function")} cannot be found here; \`fleet trend\` has them.`;
  const element = section(
    "trend",
    "The trend of a function",
    [search, kind],
    matches,
    chart,
    remark(unlistedFunctions > 0 ? unlisted : ""),
  );
  return { element, show };
}

/** @param {Fleet} fleet */
function flameSection(fleet) {
  const { flames, leastBoxPercent } = fleet.data;
  const graph = el("div", { id: "flame", class: "scroller" });
  const label = picker(
    "Label",
    flames.map((flame) => flame.label),
    () => draw(),
  );
  const draw = () => flames.length > 0 && drawFleetFlame(fleet, label.selectedIndex, graph);
  const hint = `A click zooms to a box. Those under ${leastBoxPercent}% are left out.`;
  addEventListener("resize", draw);
  return { element: section("flames", "Flame graph", [label], graph, remark(hint)), draw };
}

/** @param {Fleet} fleet */
function buildFleetPage(fleet) {
  const { title, notes } = fleet.data;
  const trend = trendSection(fleet);
  const flame = flameSection(fleet);
  const changes = changesSection(fleet.data, (id) => {
    trend.show(id);
    trend.element.scrollIntoView();
  });
  document.body.className = "fleet";
  document.body.replaceChildren(
    el(
      "header",
      { id: "toolbar" },
      el("h1", { title }, title),
      themeButton(() => {}),
    ),
    notesPanel(notes),
    el("main", {}, changes, ...costSections(fleet), trend.element, flame.element),
  );
  flame.draw();
}

start(({ data, numbers }) => buildFleetPage(new Fleet(/** @type {FleetData} */ (data), numbers)));
