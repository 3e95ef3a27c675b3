// A replay has its data in the page. The live view receives it from live.py.

const embeddedChunk = JSON.parse(getElement("match").textContent),
  isLive = embeddedChunk === null;
const LIVE_DELAY_FRAMES = 3; // Keeps playback smooth between chunks.

function playLatestFrame() {
  seekFrame(getLastFrame() - LIVE_DELAY_FRAMES);
  setPlaying(true);
}

async function receiveChunk(chunk) {
  const isFirstChunk = !document.body.dataset.ready;
  await addChunk(chunk);
  isStreaming = !match.finished && !match.continueLabel;
  const isBeforeKickOff = track.length > 0 && getMode(getLastFrame()) === "before_kick_off";
  setText(getElement("connection"), isStreaming ? "● Live" : "");
  setText(getElement("continue"), match.continueLabel);
  getElement("continue").hidden = !match.continueLabel;
  getElement("kick-off").hidden = !(match.canKickOff && isBeforeKickOff);
  getElement("latest").hidden = !isStreaming;
  if (!track.length) setText(getElement("status"), "Waiting for the game to start");
  document.title = `Live: ${match.teams.join(" against ")}`;
  if (chunk.isNewGame) playhead = 0;
  showMatch();
  if (chunk.isNewGame && !(isFirstChunk && (await readFragment()) && !match.startsAtLatestFrame)) {
    if (match.startsAtLatestFrame) playLatestFrame();
    else setPlaying(true);
  }
  // A player who is selected later must not wait for thousands of small chunks.
  await Promise.all([...match.traces.values()].map(trace => trace.decode()));
  render();
  document.body.dataset.ready = "yes";
}

function connectToGame() {
  const socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
  let queue = Promise.resolve();
  const enqueue = task => (queue = queue.then(task));
  socket.onmessage = event =>
    enqueue(async () => {
      await receiveChunk(JSON.parse(event.data));
      if (socket.readyState === WebSocket.OPEN) socket.send("received");
    });
  socket.onclose = () =>
    enqueue(() => {
      isStreaming = false;
      setText(getElement("connection"), "The command has ended. The game stays here until you close or reload the page.");
      for (const id of ["continue", "kick-off", "latest"]) getElement(id).hidden = true;
    });
  getElement("continue").onclick = () => socket.send("continue");
  getElement("kick-off").onclick = () => socket.send("kick_off");
  getElement("latest").onclick = playLatestFrame;
  setText(getElement("status"), "Connecting");
}

function resizeCanvas() {
  Object.assign(camera, {width: canvas.clientWidth, height: canvas.clientHeight});
  showTimeline();
  render();
}

resetMatch();
if (isLive) connectToGame();
else await addChunk(embeddedChunk);
showMatch();
resizeCanvas();
new ResizeObserver(resizeCanvas).observe(canvas);
if (!isLive) {
  await readFragment();
  document.body.dataset.ready = "yes";
}
