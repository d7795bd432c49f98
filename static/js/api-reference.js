const reference = document.getElementById("reference");

window.SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  validatorUrl: null, // or it may send the schema's address to swagger.io
  defaultModelsExpandDepth: 0,
});
