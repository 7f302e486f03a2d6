// What follows each call from JavaScript into the module.
/* global hidden, release, abandon, thrownValue */
/* exported leave, failed, lastTrap */

/** The exception in flight, while the module's flag is set. */
var pending = null;
/** A trap stays uncatchable while it passes through JavaScript, so it has to be recognised. */
var lastTrap = {};

function endFlight() {
  var exception = pending;
  pending = null;
  hidden('flag')(0);
  return exception;
}

function leave(mark) {
  release(mark);
  if (pending !== null) throw thrownValue(endFlight());
}

function failed(error, mark) {
  if (hidden('flag')) lastTrap = error;
  if (pending !== null) endFlight();
  abandon(mark);
  return error;
}
