import { addressOf } from '../src/address.js';
import { articles } from '../src/articles.js';

export async function brokenLinks(get) {
  const addresses = articles.map(addressOf);
  const answers = await Promise.allSettled(addresses.map((address) => get(address)));
  return addresses.filter((_, at) => !answers[at].value?.ok);
}
