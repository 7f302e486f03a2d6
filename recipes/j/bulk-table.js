/* exported fillTable, copyTable */
/* global checkEntries, putEntry, initTable */

/** @param {Table} table @param {number} to @param {any} value @param {number} count */
function fillTable(table, to, value, count) {
  checkEntries(table.entries, to, count);
  for (var i = 0; i < count; i++) putEntry(table, to + i, value);
}

/** @param {Table} target @param {Table} source @param {number} to @param {number} from @param {number} count */
function copyTable(target, source, to, from, count) {
  checkEntries(source.entries, from, count);
  initTable(target, { items: source.entries.slice(from, from + count) }, to, 0, count);
}
