// Starts a page of cards.

import { startFeeds } from "./feeds.js";
import "./keys.js";
import "./presence.js";

startFeeds();
