struct «a» {
  int «b»;
  «a»(int «c») : «b»(«c») { printf("+%d\n", «b»); }
  «a»(const «a» &«c») : «b»(«c».«b» + 10) { printf("copy\n"); }
  ~«a»() { printf("-%d\n", «b»); }
  int «d»() const { return «b»; }
};

enum «e» { «f», «g» };

void «h»(«a» *«c») { printf("%d\n", «c»->«d»()); }

«a» «i»(int «j»,
        int «c» = 1) {
  «a» «k»(«j» + «c»);
  if («j» > 1)
    throw «j»;
  return «k»;
}

int main() {
  for (int «j» = 0; «j» < 3; «j»++) {
    «a» «l»(«j»);
    «h»(&«l»);
    bool «m» = «j» == «g» && «a»(7).«d»() > «f»;
    if («m»)
      continue;
    try {
      «a» «n» = «i»(«j»);
    } catch (int) {
      break;
    }
  }
}
