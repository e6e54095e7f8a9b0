package catalog

import "net/url"

// homes takes its files one by one, because the archive of the whole library is twenty times their size.
func homes() Entry {
	const root = "https://raw.githubusercontent.com/itsmusician/IR-Library/07cbb6f8779a4a448d02355c355f0cef8916b78d/"
	e := Entry{
		Name: "homes", Flag: "--rooms",
		Licence: "MIT", Credit: "Conner's Impulse Response Library",
		place: func(member string) string { return member },
		loose: true,
	}
	for _, r := range homeResponses {
		e.archives = append(e.archives, archive{root + "Rooms/Residential/" + url.PathEscape(r.house) + "/", r.file, r.size, r.sum})
	}
	// The licence asks to be kept with every copy.
	e.archives = append(e.archives, archive{root, "License.md", 1049, "77103419866b95f897f48af44d714cd44acfcc88f8347f6eedb40fae4cd90d1c"})
	e.Unpacked = e.Download()
	return e
}

// homeResponses are the library's residential rooms, less a vent, a fireplace, a closet and a bathtub, where nobody speaks.
// The sizes and checksums are computed from the commit itself.
var homeResponses = []struct {
	house, file string
	size        int64
	sum         string
}{
	{"13th Century Venetian Home", "13th Century Venetian Home.wav", 477526, "f1fb604504d9d797dc18a7bc2ea9a04c82d045d5308d26b97660997746e20197"},
	{"Arroyo House", "Arroyo House Living Room Close A.wav", 576470, "6f5de15d6a1df14243db69ce69c644d5333b5d7958a3caf44adbb97950b5897f"},
	{"Arroyo House", "Arroyo House Living Room Close B.wav", 494906, "b4ee01ba2e80557dff967813646a1411898ab1508a02fda3450a50af29fc3097"},
	{"Arroyo House", "Arroyo House Living Room Far A.wav", 691070, "eb312dbf1498afa1cba89aa0279a485efdf86e5f5faffc5c5f20b799cddca9ff"},
	{"Arroyo House", "Arroyo House Living Room Mid A.wav", 690860, "11d087605ddc1e944051f7b0734e176b70cfa292d1a040bc1c218538bf584013"},
	{"College House", "College House Bedroom Stereo 1.wav", 426562, "13489c0e1536b973c41599434265a23e3e57da346c99dcd6ae347416bb3e25da"},
	{"College House", "College House Bedroom Stereo 2.wav", 529244, "38c0250e6faa4fbc98ff9c65d5cf41b3d197bf1f9c5a42124c723bea93cfe529"},
	{"College House", "College House Foyer Stairwell.wav", 516392, "4dae2953fd0388249904a5be7c472885879781ae66f54bdaaa48142ade04b89c"},
	{"College House", "College House Garage Bang Snap Far.wav", 241756, "705c1ea03d68ac0fe4251d62dffbda3bfd0d5f7398a313afca2ee7861856010e"},
	{"College House", "College House Garage Bang Snap Near.wav", 193876, "a2b2cab9a6c93da61d1a8b655ed70d6dcfab0ffd655faa7a693f7562544752ca"},
	{"College House", "College House Living Room Doorway.wav", 1728032, "e7b0092b43751b4f8f7d6d5e43a320416d1ff85e75705c76aefc861c8f33800e"},
	{"College House", "College House Living Room Front.wav", 1728032, "9f7a00b8c46c6b8cb15906b8cdad6a0b0a837a199157a071b9efeb8092f6ba8b"},
	{"College House", "College House Living Room Left.wav", 1728032, "64d55fc570dd8af0b2cc65ded5568e1a6edaf755ea00d9cb0dc13c350169e843"},
	{"College House", "College House Living Room Rear.wav", 1728032, "e249a3a19a794f92882f69d8838ad511904825ae79082af58eebb72212d72353"},
	{"College House", "College House Living Room Right.wav", 1728032, "bf1a6cde2b43fa95251b50f2f4619515edb20c36d7c9aaefa64b04ede8d742ca"},
	{"College House", "College House Master Bathroom.wav", 262630, "c7599c046c045f07a0dc52a0999816f50153d59ea4fb22e30de773af42127306"},
	{"College House", "College House Master Bedroom Light Treatment.wav", 559214, "01564c438b2ef0dcb6c09d6eb9f176b7127383736ce801094a85a1b627cfef8c"},
	{"College House", "College House Master Bedroom.wav", 500732, "b3b2df9ccf5d1558b73e03610c8b2b1a5d20d4ead51dedc9d46524d04e7d8242"},
	{"College House", "College House Office.wav", 851396, "49e84b6b9a5990f499c619b6d22b64ccf13572962f40f5168fabfa0942f82abd"},
	{"Colonial House", "Colonial Bedroom (Light Treatment).wav", 144038, "38d3ad63b6bf36cfab2a4c18e8d54e60cfa15cc0525b8a6f325da494c1517145"},
	{"Colonial House", "Colonial Bedroom (Mid Treatment).wav", 144038, "5187a485fb5147c232054589b7c4baa4208f82490e118e5beaa8cd70f5a3967f"},
	{"Colonial House", "Colonial Bedroom (No Treatment).wav", 144038, "f92deacedd948f9c68b411e698628f0e75a4d4313e40bdb6c023c0e0a8323282"},
	{"Miscellaneous Residential", "Paul's Place Mono Clap.wav", 202700, "8c59b1e7f9e49c5e6dba9bc5208668c8ecaecdcadf844f268ecae1fe67b01577"},
	{"Miscellaneous Residential", "Tile Dormitory Clap.wav", 718208, "ef663fbf29ffce210f6d28a7e2e1b530255474786731e251698cb6acebce8473"},
	{"Miscellaneous Residential", "Unknown House 1 Lobby.wav", 133980, "9710cff316f693c8e679ef9259b6ea683b12063091345648f771546f34caffd1"},
	{"Old Home", "Old Home Guest Bath.wav", 481286, "791c6feec73c58b3d3760cfc496aa6911e16b292813582cfe67693934eb43d17"},
	{"Old Home", "Old Home Hallway Far.wav", 745922, "79e7ba23d9e97a75d021db29a0b8098f5a80aebb0aaa80cb2a0b2bb78cd0c4c3"},
	{"Old Home", "Old Home Hallway Near.wav", 735200, "ea603f92545cc591c7494c6ca4078e5cd1ea3400d96662cca5c4ca6085a73a62"},
	{"Old Home", "Old Home Living Room.wav", 485126, "bb76de4b6344da1399a62d22b96cdb0c1352f723be2c780ca78d29276d50063f"},
	{"Ranch House", "Ranch House Bathroom 1 A.wav", 230318, "2cfb3dcfa1252f9dcd64391968115220f0cf11c584e18589d540ff4130fd0e4a"},
	{"Ranch House", "Ranch House Bathroom 1 B.wav", 1295882, "b7367b8e62f8e7f3dc35c1537d83a387d31e01f71dd1cbba86358060495d16ce"},
	{"Ranch House", "Ranch House Bedroom A.wav", 864038, "b143ae363f2e72dc99b21d82696edb1e5db96a30a939669c7a1b4e5da7056145"},
	{"Ranch House", "Ranch House Hall 1 A Closed.wav", 622850, "bce42ce207348f93fe162f0038187bca65919828f7db9084a752e5ef62f1508b"},
	{"Ranch House", "Ranch House Hall 1 A Open.wav", 274238, "678203ff8181bfbbbade659a20bee1e66564596901c7b9ea4e643e8fc8f86ae9"},
	{"Ranch House", "Ranch House Hall 1 B Closed.wav", 296264, "6be82f66e89546e5da2a45f43febfe902aca07cdcc902cc769c836cc35ea61d6"},
	{"Ranch House", "Ranch House Hall 1 B Open.wav", 275120, "321ef54502fa700ff1bad9e7e90fc31d0cb04e29c2f5d9890879f5502cdcce7f"},
	{"Ranch House", "Ranch House Open Living Room.wav", 1368458, "d0e2f810ca7d899532eedeae08cc258707c9760fd1a66cb4d7e2de678f07544b"},
	{"Villa 10", "Villa 10 Hall Distant.wav", 678026, "4606c5d07d3663d15328cff6901a2632cdaa73dc18614c29f6c0fe2f40becd3c"},
}
