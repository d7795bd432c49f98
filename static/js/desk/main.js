// Starts a page of cards.

import { showAges } from "./ages.js";
import { allCards } from "./cards.js";
import { startFeeds } from "./feeds.js";
import "./keys.js";
import { startPulse } from "./pulse.js";

allCards().forEach(showAges);
startFeeds();
startPulse();
