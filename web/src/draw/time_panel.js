// All that has a time axis: the overview, the lanes and the stack chart.

import { derived } from "../state/derived.js";
import { Lanes } from "../state/lanes.js";
import { laneControls, laneScale } from "./lane_header.js";
import { LaneList } from "./lanes.js";
import { StackChart } from "./stack_chart.js";
import { Timeline } from "./timeline.js";

/**
 * @param {import("../state/model.js").Model} model
 * @param {import("../state/types.js").Clock} clock
 * @param {import("../state/view.js").Update} update
 */
export function timePanel(model, clock, update) {
  const lanes = new Lanes(model, clock);
  const overview = new Timeline(clock, (range, series) => update({ range, host: 0 }, series));
  const controls = laneControls(lanes, update);
  const scale = laneScale(lanes, update);
  const list = new LaneList(lanes, update);
  const chart = new StackChart(lanes, update);
  const renderOverview = derived(
    () => [model.weights(), `${model.view.window}`, document.documentElement.dataset.theme],
    () => {
      overview.window = model.view.window;
      overview.show(lanes.activity(), model.view.range);
    },
  );
  const render = () => {
    renderOverview();
    controls.render();
    scale.render();
    list.draw();
    chart.draw();
  };
  return {
    above: [overview.element, controls.element, scale.element, list.element, list.status],
    chart: chart.element,
    tooltips: [list.tooltip.element, chart.tooltip.element],
    render,
  };
}
