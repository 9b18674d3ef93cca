/** One more than the API's longest page. */
export const PAST_A_PAGE = 251;

const AT_ONCE = 25;

/** Makes a page's worth, which pushes whatever was made before onto a list's second page. */
export async function fillPage(make: (number: number) => Promise<unknown>) {
  for (let made = 0; made < PAST_A_PAGE - 1; made += AT_ONCE)
    await Promise.all(Array.from({ length: AT_ONCE }, (_, index) => make(made + index)));
}
