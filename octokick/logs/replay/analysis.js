// Facts derived from the match data: events, commands, beliefs and the outcomes of decisions.

const EVENT_KINDS = {goal: "Goals", shot: "Shots", turnover: "Turnovers", foul: "Fouls"};
const MAX_OUTCOME_FRAMES = 200,
  MAX_COMMAND_FRAMES = 100,
  MAX_BELIEF_DELAY = 2,
  DECISION_FRAMES = 30;
const TAKES_POSITION = 2; // An index into ACTIVITIES, as in team/tracing.py.
const ACTIVITIES = ["other", "deciding how to play the ball", "moving to its target position", "going for the ball"];

const isNewMode = frame => track.mode[frame] !== track.mode[frame - 1] || track.side[frame] !== track.side[frame - 1];

function formatMode(frame) {
  const mode = getMode(frame),
    name = mode === "play_on" ? "open play" : mode.replaceAll("_", " ");
  const preposition = layout.offences.includes(mode) ? "by" : "for";
  return track.side[frame] ? `${name} ${preposition} ${match.teams[getTeamIndex(track.side[frame])]}` : name;
}

// A turnover is a touch in open play after an opponent's, with no stoppage between them.
function addEvents(frame) {
  const addEvent = (kind, team, label) => match.events.push({frame, kind, team, label});
  const toucher = track.toucher[frame],
    mode = getMode(frame),
    modeTeam = getTeamIndex(track.side[frame]);
  if (toucher >= 0) {
    const team = getTeamOf(toucher);
    if (match.owner === 1 - team) addEvent("turnover", team, `${formatPlayer(toucher)} wins the ball`);
    if (track.isShot[frame]) addEvent("shot", team, `Shot by ${formatPlayer(toucher)}`);
    match.owner = team;
  }
  if (mode !== "play_on") match.owner = -1;
  if (frame === 0) return;
  const score = [track.leftGoals[frame], track.rightGoals[frame]];
  const scorer = [track.leftGoals, track.rightGoals].findIndex(total => total[frame] > total[frame - 1]);
  if (scorer >= 0) addEvent("goal", scorer, `Goal for ${match.teams[scorer]}, ${score.join("–")}`);
  else if (isNewMode(frame) && mode === "penalty_score")
    addEvent("goal", modeTeam, `Penalty scored by ${match.teams[modeTeam]}`);
  else if (isNewMode(frame) && layout.offences.includes(mode)) addEvent("foul", modeTeam, capitalize(formatMode(frame)));
}

const capitalize = text => text[0].toUpperCase() + text.slice(1);

function findDecision(frame, player) {
  const {decisions} = match;
  let index = findLastIndex(decisions.length, index => decisions[index].frame <= frame);
  for (; index >= 0 && frame < decisions[index].frame + DECISION_FRAMES; index--)
    if (player === null || decisions[index].player === player) return decisions[index];
  return null;
}

// From the true frames, which the player's own verdict may contradict.
function formatOutcome({frame: start, player}) {
  const nextDecision = match.decisions.find(other => other.frame > start && other.player === player);
  const end = Math.min(start + MAX_OUTCOME_FRAMES, getLastFrame());
  for (let frame = start + 1; frame <= end; frame++) {
    const toucher = track.toucher[frame],
      suffix = `cycle ${getTime(frame)}`;
    if (toucher >= 0 && toucher !== player) {
      const relation = getTeamOf(toucher) === getTeamOf(player) ? "teammate" : "opponent";
      return `${formatPlayer(toucher)} (${relation}), ${suffix}`;
    }
    if (isNewMode(frame) && getMode(frame) !== "play_on") return `nobody: ${formatMode(frame)}, ${suffix}`;
    if (frame === nextDecision?.frame) return `the same player, ${suffix}`;
  }
  return end === getLastFrame() ? "nobody yet" : `nobody within ${MAX_OUTCOME_FRAMES} cycles`;
}

// In the live view, a cycle's beliefs can arrive after its frame.
function findBelief(player, frame) {
  const trace = match.traces.get(player),
    row = trace?.beliefs.findRow(getTime(frame), track.stoppage[frame]) ?? -1;
  if (row < 0 || getTime(frame) - trace.beliefs.getTime(row) > MAX_BELIEF_DELAY) return null;
  const {beliefs} = trace,
    getPoint = (xs, ys, unit) => [xs[row] / unit, ys[row] / unit];
  const others = beliefs.otherAge.map((ages, other) => ({
    player: other,
    age: ages[row],
    position: getPoint(beliefs.otherX[other], beliefs.otherY[other], layout.coarseUnitsPerMetre),
  }));
  const activity = beliefs.activity[row];
  return {
    activity: ACTIVITIES[activity],
    position: getPoint(beliefs.x, beliefs.y, layout.unitsPerMetre),
    ball: beliefs.ballAge[row] < 0 ? null : getPoint(beliefs.ballX, beliefs.ballY, layout.unitsPerMetre),
    ballAge: beliefs.ballAge[row],
    target: activity === TAKES_POSITION ? getPoint(beliefs.targetX, beliefs.targetY, layout.coarseUnitsPerMetre) : null,
    others: others.filter(other => other.age >= 0),
    command: [beliefs.command[row], beliefs.power[row], beliefs.direction[row]],
    annotations: trace.annotations.get(`${beliefs.getTime(row)},${beliefs.stoppage[row]}`),
  };
}

function formatCommand(command, power, direction) {
  const name = layout.commands[command - 1] ?? "dash with each leg";
  if (name === "dash" || name === "kick") return `${name}, power ${power}, direction ${direction}°`;
  return ["turn", "tackle", "catch"].includes(name) ? `${name} ${direction}°` : name;
}

// Without a command log or beliefs, the server's counts give the name of the command alone.
function formatLastCommand(player, lastFrame) {
  for (let frame = lastFrame; frame >= Math.max(lastFrame - MAX_COMMAND_FRAMES, 0); frame--) {
    const logged = [track.command, track.power, track.direction].map(columns => columns[player][frame]);
    const sent = logged[0] ? logged : findBelief(player, frame)?.command;
    const counts = track.counts[player],
      changedBits = frame < getLastFrame() ? counts[frame] ^ counts[frame + 1] : 0;
    const text = sent?.[0] ? formatCommand(...sent) : layout.commands.find((_, index) => (changedBits >> (2 * index)) & 3);
    if (text) return frame === lastFrame ? text : `${text} (cycle ${getTime(frame)})`;
  }
  return "none recently";
}
