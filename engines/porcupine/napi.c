// The library in Picovoice's npm package is a Node.js add-on, which calls this
// as it loads. It is found because the program is linked with -rdynamic.
void napi_module_register(void *module) { (void)module; }
