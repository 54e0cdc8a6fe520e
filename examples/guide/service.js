// Two services in one file: node service.js api|search VERSION
// Version 2 of the api computes each checksum four times.
const [service, version] = process.argv.slice(2);
const items = Array.from({ length: 300 }, (_, id) => ({ id, name: `item ${id} of many` }));

function checksum(text) {
  let sum = 0;
  for (let pass = 0; pass < (version === "2" ? 4 : 1); pass++) {
    for (let i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) | 0;
  }
  return sum;
}

function encode(value) {
  return JSON.stringify(value);
}

function decode(text) {
  return JSON.parse(text);
}

function tokenize(text) {
  return text.split(/[^a-z]+/);
}

function rank(words) {
  return words.sort();
}

function handleOrder() {
  const text = encode(items);
  return [checksum(text), decode(text)];
}

function handleQuery() {
  return rank(tokenize(encode(items)));
}

if (service === "api") for (let i = 0; i < 1000; i++) handleOrder();
else for (let i = 0; i < 400; i++) handleQuery();
