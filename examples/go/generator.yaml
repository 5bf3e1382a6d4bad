generatorName: go
inputSpec: ../../openapi/openapi.json
outputDir: evalverdict
additionalProperties:
  packageName: evalverdict
  # Go has one namespace for a package's constants, and several enums have a value such as `mean`.
  enumClassPrefix: true
  withGoMod: false
globalProperties:
  apiTests: false
  apiDocs: false
  modelDocs: false
