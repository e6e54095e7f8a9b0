package flacframe

var Checksum = checksum
