"""One APIRouter for each part of the URLs. `app.ROUTERS` lists them."""
