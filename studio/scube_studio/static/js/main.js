// state → derive → draw. Each part wires its own controls, and draws its share of what is shown.

import { followUp, loadCatalogue, tell } from "./actions.js";
import { beginDrawing } from "./answers.js";
import { derive } from "./derive.js";
import { drawBoxes } from "./parts/boxes.js";
import { drawComparison } from "./parts/comparison.js";
import { drawControls } from "./parts/controls.js";
import "./parts/files.js";
import { drawNotice } from "./parts/notice.js";
import { drawResult } from "./parts/result.js";
import { drawSeeds } from "./parts/seeds.js";
import { drawStage } from "./parts/stage.js";
import { drawSuggestions } from "./parts/suggestions.js";
import { drawTray } from "./parts/tray.js";
import { drawWelcome } from "./parts/welcome.js";
import { start } from "./state.js";

const PARTS = [
  drawWelcome,
  drawTray,
  drawStage,
  drawBoxes,
  drawComparison,
  drawControls,
  drawResult,
  drawSuggestions,
  drawSeeds,
  drawNotice,
];

start(() => {
  beginDrawing();
  const shown = derive();
  for (const draw of PARTS) draw(shown);
  followUp(shown);
});
loadCatalogue().catch(tell);
