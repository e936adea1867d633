/** @type {import('../../frame/screens.js').Screen} */
export function show() {}
