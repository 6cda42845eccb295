import type { Comment, PullDetail } from '../port/model.ts';

/** What people typed in reviews, as comments, each placed after the ordinary comments that are no newer. */
export function reviewComments({ number: thread, reviews, remarks }: PullDetail, comments: Comment[]): Comment[] {
  // Its author's own token also sees a review that has not been submitted.
  const submitted = reviews.filter(({ state }) => state !== 'PENDING');
  return submitted.flatMap(({ id, commit, at, ...review }) => {
    const own = remarks.filter((remark) => remark.review === id);
    const order = (comments.findLast((comment) => comment.at <= at)?.id ?? 0) + 0.5;
    const texts = [
      { ...review, id, ref: `review-${id}`, edited: false, remarks: own },
      ...own.map((remark) => ({ ...remark, body: remark.text, ref: `remark-${remark.id}`, remarks: [remark] })),
    ];
    return texts.map((text) => {
      const { author, bot, body, url, ref, node } = text;
      const typed = { id: text.id, ref, order, thread, author, bot, body, url, at, edited: !!text.edited };
      return { ...typed, review: { id, commit, node, remarks: text.remarks } };
    });
  });
}
