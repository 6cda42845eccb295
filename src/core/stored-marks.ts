/** In the reason of a replan or a pause that a rejection caused. */
export const rejectedInWords = (gate: { id: string }) => `Gate "${gate.id}" was rejected`;
