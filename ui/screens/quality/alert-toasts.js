/** @param {AbortSignal} _signal */
export async function toastQualityAlerts(_signal) {}
