const holder = document.getElementById("reference");
// Without validatorUrl: null, Swagger UI would send the document's address to a public service.
SwaggerUIBundle({ domNode: holder, url: holder.dataset.url, validatorUrl: null, deepLinking: true });
