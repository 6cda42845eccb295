// Stands in for node-forge in the bundle. The sandbox's proxy imports that library to make certificates, for reading
// encrypted traffic. loopx never asks it to, and the library would be four fifths of what a sandbox has to load.
// These are the parts that the proxy's files read as they load.
export default { pki: {}, asn1: { Class: {}, Type: {} } };
