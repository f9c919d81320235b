// A worker, because a browser slows the timers of a page that is out of sight to one a minute.
setInterval(() => postMessage(null), 1000);
